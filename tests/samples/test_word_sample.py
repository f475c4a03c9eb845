from collections import Counter

import symbrowser


def test_the_count_is_exact_and_threads_change_nothing(tmp_path, monkeypatch):
    def written(threads):
        monkeypatch.setenv("SYMBROWSER_THREADS", threads)
        symbrowser.write_sample("words", tmp_path / threads, count=30)
        items = symbrowser.open_collection(tmp_path / threads).items
        return [(item.label, item.load().tobytes()) for item in items]

    words = written("1")
    assert words == written("3")
    assert Counter(label for label, _ in words) == {"harbour": 12, "letter": 12, "garden": 6}
    assert len(set(words)) == 30
