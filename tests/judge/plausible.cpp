// plausible NAME: solutions as contestants write them. All but `right` ones are wrong or slow.
#include <algorithm>
#include <cstdio>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>
using namespace std;

int n;
vector<int> a;  // From 1.

void gifts_rotating(bool left) {
    vector<int> givers, receivers, taken(n + 1);
    for (int i = 1; i <= n; i++) taken[a[i]] = 1;
    for (int i = 1; i <= n; i++) {
        if (!a[i]) givers.push_back(i);
        if (!taken[i]) receivers.push_back(i);
    }
    for (size_t k = 0; k < givers.size();) {
        if (givers[k] != receivers[k]) {
            a[givers[k]] = receivers[k];
            k++;
            continue;
        }
        auto first = left ? receivers.begin() + 1 : receivers.end() - 1;
        rotate(receivers.begin(), first, receivers.end());
        k = 0;
    }
}

// Links each chain's tail to the next one's head. `tail` has 0 for a friend on a closed ring.
void join_chains(const vector<int>& tail) {
    vector<int> heads, taken(n + 1);
    for (int i = 1; i <= n; i++) taken[a[i]] = 1;
    for (int i = 1; i <= n; i++)
        if (!taken[i]) heads.push_back(i);
    for (size_t k = 0; k < heads.size(); k++) a[tail[heads[k]]] = heads[(k + 1) % heads.size()];
}

// Skips the friends that a walk has met, but forgets one of two things.
void gifts_walking(bool stops_at_known, bool marks_rings) {
    vector<int> tail(n + 1, -1);
    for (int i = 1; i <= n; i++) {
        if (tail[i] >= 0) continue;
        vector<int> path{i};
        int at = i;
        while (a[at] && a[at] != i && !(stops_at_known && tail[at] > 0)) path.push_back(at = a[at]);
        int end = tail[at] > 0 ? tail[at] : a[at] ? 0 : at;
        if (end || marks_rings)
            for (int met : path) tail[met] = end;
    }
    join_chains(tail);
}

int tail_of(int at, vector<int>& tail) {
    volatile char locals[160] = {};  // Real solutions have some.
    return tail[at] = (a[at] ? tail_of(a[at], tail) : at) + locals[0];
}

void gifts_recursive() {
    vector<int> tail(n + 1), taken(n + 1);
    for (int i = 1; i <= n; i++) taken[a[i]] = 1;
    for (int i = 1; i <= n; i++)
        if (!taken[i]) tail_of(i, tail);
    join_chains(tail);
}

// The length of the longest prefix of `limit` links or fewer with no repeat and no short ring.
int legal_prefix(int limit) {
    vector<int> other_end(n + 1), taken(n + 1);
    iota(other_end.begin(), other_end.end(), 0);
    for (int i = 1; i <= limit; i++) {
        int head = other_end[i], tail = other_end[a[i]];
        if (taken[a[i]]++ || (a[i] == head && i < n)) return i - 1;
        other_end[head] = tail;
        other_end[tail] = head;
    }
    return limit;
}

// Labels the prefix's chains once, and then relabels one of the two chains that a link joins.
void classroom_relabelling(int kept, bool relabels_target) {
    set<int> heads;
    vector<int> label(n + 1), head_of(n + 1), taken(n + 1);
    for (int i = 1; i <= n; i++) i <= kept ? taken[a[i]] = 1 : a[i] = 0;
    for (int i = 1; i <= n; i++)
        if (!taken[i]) heads.insert(heads.end(), i);
    for (int head : heads)
        for (int at = head_of[head] = head; at; at = a[at]) label[at] = head;
    for (int i = kept + 1; i <= n; i++) {
        auto target = heads.begin();
        if (label[*target] == label[i] && i < n) target++;
        int own = label[i], other = label[*target];
        for (int at = relabels_target ? *target : head_of[own]; at; at = a[at])
            label[at] = relabels_target ? own : other;
        head_of[other] = head_of[own];
        a[i] = *target;
        heads.erase(target);
    }
}

void classroom_shortening() {
    int kept = n;
    while (legal_prefix(kept) < kept) kept--;
    classroom_relabelling(kept, true);
}

// The wheel that turns is the peak of L, peak, P, where L is not empty and both fall.
void turn(int left, int peak, int end) {
    reverse(&a[left], &a[peak]);
    swap(a[peak - 1], a[peak]);
    reverse(a.data() + peak + 1, a.data() + end);
}

// Steps the hossa in left..end-1, unless it is the last. `place` finds a price by its rank.
bool hossa_descending(int left, int end, int highest, const vector<int>& place) {
    if (left == end) return false;
    int peak = place[highest];
    if (!is_sorted(&a[left], &a[peak], greater<>()))
        return hossa_descending(left, peak, highest - (end - peak), place);
    if (hossa_descending(peak + 1, end, highest - 1, place)) return reverse(&a[left], &a[peak]), true;
    if (left < peak) turn(left, peak, end);
    return left < peak;
}

void hossa_rescanning() {
    vector<int> place(n);
    iota(place.begin(), place.end(), 1);
    sort(place.begin(), place.end(), [](int i, int j) { return a[i] < a[j]; });
    hossa_descending(1, n + 1, n - 1, place);
}

// Linear, with a sentinel after the last price.
template <class Falls>
void hossa_scanning(int sentinel, Falls falls) {
    a.push_back(sentinel);
    int peak = 2;
    while (peak < n && falls(peak)) peak++;
    for (;;) {
        int left = peak - 1, end = peak + 1;
        while (left > 1 && a[left - 1] < a[peak]) left--;
        while (end <= n && falls(end)) end++;
        if (a[end] > a[peak] || peak == n + 1) return turn(left, min(peak, n), min(end, n + 1));
        reverse(&a[left], &a[peak]);
        peak = end;
    }
}

bool is_lower(int i) { return a[i] < a[i - 1]; }
bool is_lower_or_unset(int i) { return !a[i - 1] || is_lower(i); }

// Takes a price of 0 for the end of the input.
void hossa_sentinel_zero() {
    n = find(a.begin() + 1, a.end(), 0) - a.begin() - 1;
    a.resize(n + 1);
    if (n > 1) hossa_scanning(1'000'001, is_lower);
}

// Its table is one place too short.
void hossa_ranks_in_a_table() {
    vector<int> rank(1'000'000), prices;
    for (int i = 1; i <= n; i++) rank.at(a[i]) = 1;
    for (int price = 0; price < 1'000'000; price++)
        if (rank[price]) rank[price] = prices.size(), prices.push_back(price);
    for (int i = 1; i <= n; i++) a[i] = rank[a[i]];
    hossa_scanning(n, is_lower);
    for (int i = 1; i <= n; i++) a[i] = prices[a[i]];
}

int main(int, char** arguments) {
    if (scanf("%d", &n) != 1) return 1;
    a.resize(n + 1);
    for (int i = 1; i <= n; i++)
        if (scanf("%d", &a[i]) != 1) return 1;
    map<string, void (*)()> solutions{
        {"gifts_right_recursive", gifts_recursive},
        {"gifts_rotating_left", [] { gifts_rotating(true); }},
        {"gifts_rotating_right", [] { gifts_rotating(false); }},
        {"gifts_walking_to_the_tail", [] { gifts_walking(false, true); }},
        {"gifts_walking_round_rings", [] { gifts_walking(true, false); }},
        {"classroom_relabelling_target", [] { classroom_relabelling(legal_prefix(n), true); }},
        {"classroom_relabelling_own", [] { classroom_relabelling(legal_prefix(n), false); }},
        {"classroom_shortening", classroom_shortening},
        {"hossa_right", [] { hossa_scanning(1'000'001, is_lower); }},
        {"hossa_rescanning", hossa_rescanning},
        {"hossa_low_infinity", [] { hossa_scanning(1'000'000, is_lower); }},
        {"hossa_zero_is_unset", [] { hossa_scanning(1'000'001, is_lower_or_unset); }},
        {"hossa_sentinel_zero", hossa_sentinel_zero},
        {"hossa_ranks_in_a_table", hossa_ranks_in_a_table},
    };
    solutions.at(arguments[1])();
    for (int i = 1; i <= n; i++) printf("%d%c", a[i], i < n ? ' ' : '\n');
}
