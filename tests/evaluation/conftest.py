import json

import pytest

from symbrowser.cli.main import main


@pytest.fixture
def command(capsys):
    """Run the command; return what it prints as JSON or, given a failing status, its one line."""

    def command(*words, status=0):
        assert main([str(word) for word in words]) == status
        printed = capsys.readouterr()
        if status:
            assert "Unexpected" not in printed.err
            return printed.err.splitlines()[-1]
        return json.loads(printed.out)

    return command
