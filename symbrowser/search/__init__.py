"""One model of searching and reviewing, for cut-outs and for whole pages."""
