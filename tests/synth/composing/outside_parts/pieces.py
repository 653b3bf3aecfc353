def odd_only(rows, registers, column):
    return [row for row in rows if str(row[column])[-1] in "13579"]
