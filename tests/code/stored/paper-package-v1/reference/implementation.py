def gap(a, b):
    return max(a, b) - min(a, b)
