// shuffled SEED SIZE: prints SIZE and a random permutation.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>
using namespace std;

int main(int, char** words) {
    vector<int> values(atoi(words[2]));
    iota(values.begin(), values.end(), 1);
    shuffle(values.begin(), values.end(), mt19937(atoi(words[1])));
    printf("%zu\n", values.size());
    for (int value : values) printf("%d ", value);
    puts("");
}
