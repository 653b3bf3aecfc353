def gap(a, b):
    return abs(a - b)
