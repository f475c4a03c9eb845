"""Every file that is written for use elsewhere."""
