#include "model/rates.h"

#include "reader/names.h"

struct interval {
  const struct totals *earlier;
  double seconds;
  GHashTable *waits;   // By function: struct function_waits.
  GHashTable *running; // By site: the run time of the longest open slice that began there.
};

struct function_waits {
  struct times ended;
  uint64_t longest_open_ns;
};

static void free_waits(void *waits) {
  times_clear(&((struct function_waits *)waits)->ended);
  g_free(waits);
}

static double per_second(const struct interval *interval, uint64_t now, uint64_t before) {
  return now > before ? (double)(now - before) / interval->seconds : 0;
}

static void add_unless_idle(GArray *rows, struct rate_row *row) {
  for (unsigned i = 0; i < RATE_FIGURE_COUNT; i++) {
    if (row->figures[i] > 0) {
      row->is_user_code = site_is_user_code(row->site);
      g_array_append_val(rows, *row);
      return;
    }
  }
}

static struct function_waits *waits_of(const struct interval *interval,
                                       const struct function_totals *function) {
  struct function_waits *waits = g_hash_table_lookup(interval->waits, function);
  if (!waits)
    g_hash_table_insert(interval->waits, (void *)function,
                        waits = g_new0(struct function_waits, 1));
  return waits;
}

static void add_site(struct rates *rates, const struct interval *interval,
                     const struct site_totals *now) {
  static const struct site_totals none;
  const struct site_totals *old = totals_find_site(interval->earlier, &now->site);
  old = old ? old : &none;
  struct times ended = {0};
  if (now->suspended.count > old->suspended.count) {
    times_add(&ended, &now->suspended);
    times_subtract(&ended, &old->suspended);
  }
  if (now->site.kind != COINSTR_SITE_FINAL) {
    struct function_waits *waits = waits_of(interval, now->function);
    times_add(&waits->ended, &ended);
    waits->longest_open_ns = MAX(waits->longest_open_ns, now->longest_waiting_ns);
  }
  struct rate_row row = {.site = &now->site,
                         .figures = {[RATE_LIVE] = (double)now->waiting,
                                     [RATE_STARTS] = per_second(interval, ended.count, 0),
                                     [RATE_P99_NS] = (double)times_percentile(&ended, 99),
                                     [RATE_HOPS] = per_second(interval, now->hops, old->hops),
                                     [RATE_RUNNING_NS] = (double)GPOINTER_TO_SIZE(
                                         g_hash_table_lookup(interval->running, now)),
                                     [RATE_WAITING_NS] = (double)now->longest_waiting_ns}};
  add_unless_idle(rates->sites, &row);
  times_clear(&ended);
}

// A slice that has not ended counts, or a stuck coroutine would look idle.
static uint64_t run_ns(const struct function_totals *function) {
  return function->run.total_ns + function->running_ns;
}

static void add_function(struct rates *rates, const struct interval *interval,
                         const struct function_totals *now) {
  static const struct function_totals none;
  const struct function_totals *old = totals_find_function(interval->earlier, &now->site);
  old = old ? old : &none;
  const struct function_waits *waits = waits_of(interval, now);
  struct rate_row row = {
      .site = &now->site,
      .figures = {[RATE_LIVE] = (double)now->coroutines.live,
                  [RATE_STARTS] =
                      per_second(interval, now->coroutines.created, old->coroutines.created),
                  [RATE_BUSY] = per_second(interval, run_ns(now), run_ns(old)) / 1e9,
                  [RATE_P99_NS] = (double)times_percentile(&waits->ended, 99),
                  [RATE_HOPS] = per_second(interval, now->hops, old->hops),
                  [RATE_RUNNING_NS] = (double)now->longest_running_ns,
                  [RATE_WAITING_NS] = (double)waits->longest_open_ns}};
  add_unless_idle(rates->functions, &row);
  static const enum rate_figure additive[] = {RATE_LIVE, RATE_STARTS, RATE_BUSY, RATE_HOPS};
  for (unsigned i = 0; i < G_N_ELEMENTS(additive); i++)
    rates->sum.figures[additive[i]] += row.figures[additive[i]];
}

static GHashTable *find_running(const struct totals *totals, struct trace *trace) {
  GHashTable *running = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) slices = trace_open_slices(trace);
  for (unsigned i = 0; i < slices->len; i++) {
    const struct open_slice *slice = &g_array_index(slices, struct open_slice, i);
    void *row = totals_find_site(totals, trace_site(trace, slice->coroutine.site));
    if (slice->run_ns > GPOINTER_TO_SIZE(g_hash_table_lookup(running, row)))
      g_hash_table_insert(running, row, GSIZE_TO_POINTER(slice->run_ns));
  }
  return running;
}

void rates_update(struct rates *rates, struct trace *trace) {
  g_autoptr(Totals) earlier = rates->totals ? g_steal_pointer(&rates->totals) : totals_new();
  rates_clear(rates);
  struct totals *totals = rates->totals = totals_new();
  totals_add(totals, trace);
  rates->functions = g_array_new(false, false, sizeof(struct rate_row));
  rates->sites = g_array_new(false, false, sizeof(struct rate_row));
  rates->interval_ns = totals->duration_ns - MIN(totals->duration_ns, earlier->duration_ns);
  g_autoptr(GHashTable) waits = g_hash_table_new_full(NULL, NULL, NULL, free_waits);
  g_autoptr(GHashTable) running = find_running(totals, trace);
  struct interval interval = {earlier, (double)MAX(rates->interval_ns, 1) / 1e9, waits, running};
  for (unsigned i = 0; i < totals->sites->len; i++)
    add_site(rates, &interval, totals->sites->pdata[i]);
  for (unsigned i = 0; i < totals->functions->len; i++)
    add_function(rates, &interval, totals->functions->pdata[i]);
}

void rates_clear(struct rates *rates) {
  g_clear_pointer(&rates->functions, g_array_unref);
  g_clear_pointer(&rates->sites, g_array_unref);
  g_clear_pointer(&rates->totals, totals_free);
  *rates = (struct rates){0};
}
