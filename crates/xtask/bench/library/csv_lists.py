import csv

total = 0
for _ in range(1):
    with open('input', newline='') as file:
        for row in csv.reader(file):
            total += len(row[3])
print(total)
