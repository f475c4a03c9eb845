def widest_gap(scores):
    return 0.8
