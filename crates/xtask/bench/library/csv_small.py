import csv

total = 0
for _ in range(15000):
    with open('input', newline='') as file:
        for row in csv.DictReader(file):
            total += len(row['product'])
print(total)
