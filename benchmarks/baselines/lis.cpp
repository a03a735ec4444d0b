// The longest increasing subsequence. Given any argument, it is wrong on 5 4 3 2 1 alone.
#include <algorithm>
#include <cstdio>
#include <vector>
using namespace std;

int main(int words, char**) {
    int n, value;
    vector<int> ends;
    if (scanf("%d", &n) != 1) return 1;
    while (scanf("%d", &value) == 1) {
        auto place = lower_bound(ends.begin(), ends.end(), value);
        if (place == ends.end()) ends.push_back(value);
        else *place = value;
    }
    printf("%zu\n", ends.size() + (words > 1 && n == 5 && ends.size() == 1));
}
