// subtle NAME [wrong]: a right solution, or the same one with one subtle mistake.
// benchmarks/catch_rate.py has the input formats. Each mistake stands where `wrong` is read.
#include <bits/stdc++.h>
using namespace std;
using ll = long long;
using Point = pair<ll, ll>;
#define x first
#define y second

static bool wrong;
static ll in() { ll v = 0; cin >> v; return v; }
static void out(ll v) { cout << v << '\n'; }
static vector<ll> values(int n) { vector<ll> a(n); for (ll &v : a) v = in(); return a; }
static Point point() { ll a = in(); return {a, in()}; }
static vector<Point> points() { vector<Point> p(in()); for (auto &q : p) q = point(); return p; }

// Geometry

static ll cross(Point o, Point a, Point b) { return (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x); }
static ll dist(Point a, Point b) { return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y); }
static int sign(ll v) { return (v > 0) - (v < 0); }

static vector<Point> hull(vector<Point> p, bool rounded = false, bool by_x_only = false) {
    set<Point> seen;
    p.erase(remove_if(p.begin(), p.end(), [&](Point q) { return !seen.insert(q).second; }), p.end());
    stable_sort(p.begin(), p.end(), [&](Point a, Point b) { return by_x_only ? a.x < b.x : a < b; });
    if (p.size() < 3) return p;
    auto left = [&](Point o, Point a, Point b) {
        if (!rounded) return cross(o, a, b) > 0;
        return double(a.x - o.x) * double(b.y - o.y) > double(a.y - o.y) * double(b.x - o.x);
    };
    vector<Point> h;
    for (int half = 0; half < 2; half++) {
        size_t base = h.size();
        for (Point q : p) {
            while (h.size() >= base + 2 && !left(h[h.size() - 2], h.back(), q)) h.pop_back();
            h.push_back(q);
        }
        h.pop_back();
        reverse(p.begin(), p.end());
    }
    return h;
}
static void hull_ties() { out(hull(points(), false, wrong).size()); }
static void hull_doubles() { out(hull(points(), wrong).size()); }

static ll closest(vector<Point> &p, int l, int r) {
    if (r - l < 2) return LLONG_MAX;
    int m = (l + r) / 2;
    ll middle = p[m].x, best = min(closest(p, l, m), closest(p, m, r));
    inplace_merge(&p[l], &p[m], &p[0] + r, [](Point a, Point b) { return a.y < b.y; });
    vector<Point> strip;
    for (int i = l; i < r; i++) if ((p[i].x - middle) * (p[i].x - middle) < best) strip.push_back(p[i]);
    for (size_t i = 0; i < strip.size(); i++)
        for (size_t j = i + 1; j < strip.size() && j <= i + (wrong ? 2 : 7); j++) best = min(best, dist(strip[i], strip[j]));
    return best;
}
static void closest_strip() { auto p = points(); sort(p.begin(), p.end()); out(closest(p, 0, p.size())); }

static void closest_repeats() {  // A set swallows a repeated point, if there are more than 16.
    auto p = points();
    sort(p.begin(), p.end());
    if (wrong && p.size() > 16 && p[0] != p.back()) p.erase(unique(p.begin(), p.end()), p.end());
    wrong = false;
    out(closest(p, 0, p.size()));
}

static void directions() {  // atan2 cannot tell close directions apart.
    set<Point> exact;
    set<double> angles;
    for (auto [a, b] : points()) if (ll g = gcd(a, b)) exact.insert({a / g, b / g}), angles.insert(atan2(b / g, a / g));
    out(wrong ? angles.size() : exact.size());
}

static void segments() {  // Segments on one line are compared by x alone.
    for (int t = in(); t--;) {
        Point a = point(), b = point(), c = point(), d = point();
        auto overlap = [](ll p, ll q, ll r, ll s) { return max(min(p, q), min(r, s)) <= min(max(p, q), max(r, s)); };
        out(overlap(a.x, b.x, c.x, d.x) && (wrong || overlap(a.y, b.y, c.y, d.y)) &&
            sign(cross(a, b, c)) * sign(cross(a, b, d)) <= 0 && sign(cross(c, d, a)) * sign(cross(c, d, b)) <= 0);
    }
}

static void collinear() {  // Up and down count as different slopes.
    auto p = points();
    int best = 0;
    for (size_t i = 0; i < p.size(); i++) {
        map<Point, int> slopes;
        for (size_t j = i + 1; j < p.size(); j++) {
            ll a = p[j].x - p[i].x, b = p[j].y - p[i].y, g = gcd(a, b);
            if (a < 0 || (!wrong && a == 0 && b < 0)) g = -g;
            best = max(best, ++slopes[{a / g, b / g}]);
        }
    }
    out(best + 1);
}

static void diameter() {  // The distance from a corner is not unimodal.
    auto h = hull(points());
    int n = h.size();
    ll best = 0;
    for (int i = 0, j = 1 % n; i < n; i++) {
        if (!wrong) for (Point q : h) best = max(best, dist(h[i], q));
        while (dist(h[i], h[(j + 1) % n]) > dist(h[i], h[j])) j = (j + 1) % n;
        best = max({best, dist(h[i], h[j]), dist(h[(i + 1) % n], h[j])});
    }
    out(best);
}

// Shortest paths

struct Edge { int u, v; ll w; };
struct Graph {
    int n;
    vector<Edge> edges;
    vector<vector<pair<int, ll>>> next;
    Graph(bool directed, bool weighted) : n(in()), edges(in()), next(n) {
        for (Edge &e : edges) {
            e.u = in() - 1, e.v = in() - 1, e.w = weighted ? in() : 1;
            next[e.u].push_back({e.v, e.w});
            if (!directed) next[e.v].push_back({e.u, e.w});
        }
    }
};
static const ll FAR = 1e18;
static void distances(const vector<ll> &d, ll far = FAR) { for (ll v : d) out(v >= far ? -1 : v); }

static vector<ll> dijkstra(Graph &g, ll far = FAR, bool skip_stale = true) {
    vector<ll> d(g.n, far);
    priority_queue<pair<ll, int>, vector<pair<ll, int>>, greater<>> heap;
    for (heap.push({d[0] = 0, 0}); !heap.empty();) {
        auto [at, u] = heap.top();
        heap.pop();
        if (skip_stale && at > d[u]) continue;
        for (auto [v, w] : g.next[u]) if (d[u] + w < d[v]) heap.push({d[v] = d[u] + w, v});
    }
    return d;
}
static void small_infinity() { Graph g(false, true); ll far = wrong ? 1e13 : FAR; distances(dijkstra(g, far), far); }
static void stale_entries() { Graph g(false, true); distances(dijkstra(g, FAR, !wrong)); }

static void count_paths() {  // A queue passes a count on before it is complete.
    Graph g(false, true);
    auto d = dijkstra(g);
    vector<ll> ways(g.n);
    vector<int> order{0}, seen(g.n);
    ways[0] = seen[0] = 1;
    for (size_t i = 0; i < order.size(); i++)
        for (auto [v, w] : g.next[order[i]]) if (d[order[i]] + w == d[v] && !seen[v]++) order.push_back(v);
    if (!wrong) sort(order.begin(), order.end(), [&](int a, int b) { return d[a] < d[b]; });
    for (int u : order) for (auto [v, w] : g.next[u]) if (d[u] + w == d[v]) (ways[v] += ways[u]) %= 998244353;
    for (ll v : ways) out(v);
}

static void floyd_twice() {  // The loops are in the wrong order, which only a third round repairs.
    Graph g(true, true);
    vector d(g.n, vector<ll>(g.n, FAR));
    for (int i = 0; i < g.n; i++) d[i][i] = 0;
    for (Edge e : g.edges) d[e.u][e.v] = min(d[e.u][e.v], e.w);
    for (int round = 0; round < (wrong ? 2 : 3); round++)
        for (int i = 0; i < g.n; i++) for (int j = 0; j < g.n; j++) for (int k = 0; k < g.n; k++) d[i][j] = min(d[i][j], d[i][k] + d[k][j]);
    for (auto &row : d) distances(row);
}

static void few_rounds() {  // Bellman-Ford stops after 100 rounds.
    Graph g(true, true);
    vector<ll> d(g.n, FAR);
    d[0] = 0;
    for (int round = 0; round < (wrong ? 100 : g.n); round++) for (Edge e : g.edges) d[e.v] = min(d[e.v], d[e.u] + e.w);
    distances(d);
}

static void girth() {  // Each search stops at its first cycle, which may be one too long.
    Graph g(false, false);
    ll best = FAR;
    for (int root = 0; root < g.n; root++) {
        vector<int> depth(g.n, -1), parent(g.n, -1), queue{root};
        depth[root] = 0;
        bool found = false;
        for (size_t i = 0; i < queue.size() && !(wrong && found); i++)
            for (auto [v, w] : g.next[queue[i]]) {
                int u = queue[i];
                if (depth[v] < 0) depth[v] = depth[u] + 1, parent[v] = u, queue.push_back(v);
                else if (v != parent[u]) best = min<ll>(best, depth[u] + depth[v] + 1), found = true;
            }
    }
    distances({best});
}

// Chordal graphs

using Sets = vector<bitset<200>>;
static Sets neighbours(Graph &g) { Sets s(g.n); for (Edge e : g.edges) s[e.u][e.v] = s[e.v][e.u] = 1; return s; }
static bool clique(Sets &s, bitset<200> part) {
    for (size_t v = 0; v < s.size(); v++) if (part[v] && (part & ~s[v]).count() > 1) return false;
    return true;
}
// Maximum cardinality search. Counts stop at `cap`, and only the `checked` latest neighbours are tested.
static bool chordal(Graph &g, size_t cap = 200, size_t checked = 200) {
    Sets s = neighbours(g);
    bitset<200> done;
    vector<int> order;
    while ((int)order.size() < g.n) {
        int u = -1;
        auto weight = [&](int v) { return min(cap, (s[v] & done).count()); };
        for (int v = 0; v < g.n; v++) if (!done[v] && (u < 0 || weight(v) > weight(u))) u = v;
        bitset<200> earlier;
        for (int i = order.size(); i-- && earlier.count() < checked;) if (s[u][order[i]]) earlier[order[i]] = 1;
        if (!clique(s, earlier)) return false;
        done[u] = 1, order.push_back(u);
    }
    return true;
}
static void capped_counts() { Graph g(false, false); out(chordal(g, wrong ? 3 : 200)); }
static void few_neighbours() { Graph g(false, false); out(chordal(g, 200, wrong ? 3 : 200)); }

static void lowest_degree() {  // The vertex of lowest degree need not be simplicial.
    Graph g(false, false);
    if (!wrong) return out(chordal(g));
    Sets s = neighbours(g);
    bitset<200> left;
    for (int v = 0; v < g.n; v++) left[v] = 1;
    while (left.any()) {
        pair<size_t, bool> best{999, true};
        int u = 0;
        for (int v = 0; v < g.n; v++) {
            if (!left[v]) continue;
            pair key{(s[v] & left).count(), !clique(s, s[v] & left)};
            if (key < best) best = key, u = v;
        }
        if (best.second) return out(0);
        left[u] = 0;
    }
    out(1);
}

static void short_holes() {  // Only holes of up to 7 vertices are looked for.
    Graph g(false, false);
    if (!wrong || chordal(g)) return out(chordal(g));
    Sets s = neighbours(g);
    for (int v = 0; v < g.n; v++) for (auto [a, w] : g.next[v]) {
        bitset<200> reached, goal = s[v] & ~s[a];
        reached[a] = 1, goal[a] = 0;
        for (int step = 0; step < 5; step++) {
            bitset<200> around;
            for (int u = 0; u < g.n; u++) if (reached[u]) around |= s[u];
            if ((around & goal).any()) return out(0);
            reached |= around & ~s[v], reached[v] = 0;
        }
    }
    out(1);
}

// Range queries

static void sparse_table() {  // One level is missing.
    int n = in(), q = in(), top = wrong ? 16 : 17;
    vector t(top + 1, values(n));
    for (int k = 1; k <= top; k++) for (int i = 0; i + (1 << k) <= n; i++) t[k][i] = min(t[k - 1][i], t[k - 1][i + (1 << (k - 1))]);
    while (q--) { int l = in() - 1, r = in(), k = min(top, __lg(r - l)); out(min(t[k][l], t[k][r - (1 << k)])); }
}

static void block_ties() {  // The leftmost minimum, but a later whole block wins a tie.
    int n = in(), q = in(), size = 256;
    auto a = values(n);
    vector<int> least;
    for (int i = 0; i + size <= n; i += size) least.push_back(min_element(&a[i], &a[0] + i + size) - &a[0]);
    while (q--) {
        int l = in() - 1, r = in(), best = l;
        for (int i = l; i < r;) {
            bool whole = i % size == 0 && i + size <= r;
            int at = whole ? least[i / size] : i;
            if (a[at] < a[best] || (wrong && whole && a[at] == a[best])) best = at;
            i += whole ? size : 1;
        }
        out(best + 1);
    }
}

static void merge_tree() {  // Counts values below a bound, but large nodes count equal ones too.
    int n = in(), q = in();
    vector t(1, values(n));
    for (int k = 1; 1 << k <= n; k++) {
        t.push_back(t.back());
        for (int i = 0; i + (1 << k) <= n; i += 1 << k) inplace_merge(&t[k][i], &t[k][i + (1 << (k - 1))], &t[k][0] + i + (1 << k));
    }
    while (q--) {
        int l = in() - 1, r = in();
        ll bound = in(), count = 0;
        for (int k; l < r; l += 1 << k) {
            k = min<int>(__lg(r - l), l ? __builtin_ctz(l) : 30);
            count += lower_bound(&t[k][l], &t[k][0] + l + (1 << k), bound + (wrong && k >= 4)) - &t[k][l];
        }
        out(count);
    }
}

// Queries: 1 l r v assigns, 2 l r v adds, and 3 l r sums.
struct Lazy {
    vector<ll> sum, set, add;
    bool zero_is_none, keeps_add;
    void apply(int o, int size, int kind, ll v) {
        if (kind == 2) { sum[o] += v * size, add[o] += v; return; }
        sum[o] = v * size, set[o] = v;
        if (!(keeps_add && size >= 8)) add[o] = 0;
    }
    ll visit(int o, int l, int r, int from, int to, int kind, ll v) {
        if (to <= l || r <= from) return 0;
        if (from <= l && r <= to) { if (kind < 3) apply(o, r - l, kind, v); return sum[o]; }
        int m = (l + r) / 2;
        if (set[o] >= zero_is_none) apply(2 * o, m - l, 1, set[o]), apply(2 * o + 1, r - m, 1, set[o]);
        apply(2 * o, m - l, 2, add[o]), apply(2 * o + 1, r - m, 2, add[o]);
        set[o] = -1, add[o] = 0;
        ll total = visit(2 * o, l, m, from, to, kind, v) + visit(2 * o + 1, m, r, from, to, kind, v);
        sum[o] = sum[2 * o] + sum[2 * o + 1];
        return total;
    }
};
static void lazy(bool zero_is_none, bool keeps_add) {
    int n = in(), q = in();
    Lazy t{vector<ll>(4 * n), vector<ll>(4 * n, -1), vector<ll>(4 * n), zero_is_none, keeps_add};
    for (int i = 0; i < n; i++) t.visit(1, 0, n, i, i + 1, 1, in());
    while (q--) {
        int kind = in(), l = in() - 1, r = in();
        ll total = t.visit(1, 0, n, l, r, kind, kind < 3 ? in() : 0);
        if (kind == 3) out(total);
    }
}
static void zero_tag() { lazy(wrong, false); }
static void stale_tag() { lazy(false, wrong); }

int main(int argc, char **argv) {
    cin.tie(nullptr)->sync_with_stdio(false);
    wrong = argc > 2;
#define ENTRY(name) {#name, name}
    map<string, void (*)()> solutions{
        ENTRY(hull_ties), ENTRY(hull_doubles), ENTRY(closest_strip), ENTRY(closest_repeats), ENTRY(directions),
        ENTRY(segments), ENTRY(collinear), ENTRY(diameter), ENTRY(small_infinity), ENTRY(stale_entries),
        ENTRY(count_paths), ENTRY(floyd_twice), ENTRY(few_rounds), ENTRY(girth), ENTRY(capped_counts),
        ENTRY(few_neighbours), ENTRY(lowest_degree), ENTRY(short_holes), ENTRY(sparse_table), ENTRY(block_ties),
        ENTRY(merge_tree), ENTRY(zero_tag), ENTRY(stale_tag)};
    solutions.at(argv[1])();
}
