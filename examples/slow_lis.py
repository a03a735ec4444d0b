"""The length of the longest increasing subsequence, by trying every subsequence."""

from itertools import combinations

n = int(input())
values = list(map(int, input().split()))
subsequences = (part for length in range(n + 1) for part in combinations(values, length))
print(max(len(part) for part in subsequences if list(part) == sorted(set(part))))
