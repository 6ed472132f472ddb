#include "model/totals_index.h"

// The rows of one trace's sites and threads, by index, so that a scan hashes nothing.
struct reading {
  struct totals *totals;
  struct trace *trace;
  struct process_key process;
  struct function_totals **functions;
  struct site_totals **sites;
  struct thread_totals **threads;
};

static struct function_totals *function_at(struct reading *reading, uint32_t index) {
  const struct site *site = trace_site(reading->trace, index);
  if (!reading->functions[site->index])
    reading->functions[site->index] = function_row(reading->totals, site);
  return reading->functions[site->index];
}

static bool is_suspension(const struct site *site) {
  return site->kind >= COINSTR_SITE_INITIAL && site->kind <= COINSTR_SITE_SWITCH;
}

static struct site_totals *site_at(struct reading *reading, uint32_t index) {
  const struct site *site = trace_site(reading->trace, index);
  if (!is_suspension(site))
    site = trace_site(reading->trace, 0);
  if (!reading->sites[site->index])
    reading->sites[site->index] = site_row(reading->totals, site);
  return reading->sites[site->index];
}

static void add_sites(struct reading *reading) {
  for (uint32_t i = 1; i <= trace_count(reading->trace, COINSTR_POOL_SITES); i++) {
    const struct site *site = trace_site(reading->trace, i);
    if (site->kind == COINSTR_SITE_ENTRY)
      function_at(reading, i);
    else if (is_suspension(site))
      site_at(reading, i);
  }
}

// A function's slices or a suspension's waits. NULL for any other site.
static struct times *times_at(struct reading *reading, uint32_t index) {
  const struct site *site = trace_site(reading->trace, index);
  if (site->kind == COINSTR_SITE_ENTRY)
    return &function_at(reading, index)->run;
  return is_suspension(site) ? &site_at(reading, index)->suspended : NULL;
}

static void add_totals_record(struct reading *reading, const struct coinstr_totals_record *record) {
  struct times *times = times_at(reading, record->site);
  if (!times)
    return;
  bool has_latest = record->latest_ns != COINSTR_NO_INTERVAL;
  times_add(times, &(struct times){.total_ns = record->total_ns, .max_ns = record->max_ns});
  times_count(times, 0, record->zero_count);
  times_count(times, record->latest_ns, has_latest);
  if (trace_site(reading->trace, record->site)->kind == COINSTR_SITE_ENTRY) {
    struct function_totals *function = function_at(reading, record->site);
    function->coroutines.cancelled += record->cancelled;
    function->coroutines.finished += record->finished;
    function->coroutines.created += record->created;
    if (record->thread <= trace_count(reading->trace, COINSTR_POOL_THREADS) &&
        reading->threads[record->thread])
      times_count(&reading->threads[record->thread]->run, record->latest_ns, has_latest);
  } else {
    struct site_totals *row = site_at(reading, record->site);
    row->declined += record->declined;
    row->hops += record->hops;
    row->function->hops += record->hops;
  }
}

// A running process moves intervals from its totals into its histograms. Read in this order, one
// may be missed but none is counted twice.
static void add_times(struct reading *reading) {
  for (uint32_t i = 1; i <= trace_count(reading->trace, COINSTR_POOL_HISTOGRAMS); i++) {
    const struct coinstr_histogram_record *histogram =
        trace_record(reading->trace, COINSTR_POOL_HISTOGRAMS, i);
    struct times *times =
        histogram ? times_at(reading, __atomic_load_n(&histogram->site, __ATOMIC_ACQUIRE)) : NULL;
    if (times && histogram->measure == COINSTR_MEASURE_INTERVALS)
      times_add_buckets(times, histogram->buckets);
  }
  struct coinstr_totals_record record;
  for (uint32_t i = 1; i <= trace_count(reading->trace, COINSTR_POOL_TOTALS); i++)
    if (trace_copy(reading->trace, COINSTR_POOL_TOTALS, i, &record))
      add_totals_record(reading, &record);
}

// Whether the frame lies inside its creator's, whose size includes it.
static bool is_elided(struct trace *trace, const struct coinstr_coroutine_record *coroutine) {
  struct coinstr_coroutine_record creator;
  return coroutine->creator_id &&
         trace_coroutine(trace,
                         trace_index_at(trace, COINSTR_POOL_COROUTINES, coroutine->creator_address),
                         &creator) &&
         creator.id == coroutine->creator_id &&
         coroutine->frame_address - creator.frame_address <
             trace_site(trace, creator.entry)->frame_bytes;
}

static void add_live(struct reading *reading, const struct coinstr_coroutine_record *coroutine) {
  struct function_totals *function = function_at(reading, coroutine->entry);
  function->coroutines.live++;
  function->coroutines.inherited += coroutine_is_inherited(reading->trace, coroutine);
  if (!coroutine_is_dissolved(coroutine) && !is_elided(reading->trace, coroutine))
    function->live_bytes += trace_site(reading->trace, coroutine->entry)->frame_bytes;
  if (coroutine_state(coroutine) == COINSTR_STATE_RUNNING)
    return;
  uint32_t index = coroutine->site;
  if (!is_suspension(trace_site(reading->trace, index)))
    return;
  struct site_totals *site = site_at(reading, index);
  uint64_t age_ns = trace_age(reading->trace, coroutine->since_ns);
  site->waiting++;
  site->waiting_ns += age_ns;
  site->longest_waiting_ns = MAX(site->longest_waiting_ns, age_ns);
}

static void add_open_slices(struct reading *reading) {
  g_autoptr(GArray) slices = trace_open_slices(reading->trace);
  for (unsigned i = 0; i < slices->len; i++) {
    const struct open_slice *slice = &g_array_index(slices, struct open_slice, i);
    struct function_totals *function = function_at(reading, slice->coroutine.entry);
    function->running++;
    function->running_ns += slice->run_ns;
    function->longest_running_ns = MAX(function->longest_running_ns, slice->run_ns);
  }
}

static const char *thread_name(struct reading *reading, uint32_t tid) {
  return totals_keep(reading->totals, trace_thread_name(reading->trace, tid));
}

static void add_threads(struct reading *reading) {
  struct coinstr_thread_record record;
  for (uint32_t i = 1; i <= trace_count(reading->trace, COINSTR_POOL_THREADS); i++) {
    if (!trace_copy(reading->trace, COINSTR_POOL_THREADS, i, &record))
      continue;
    struct thread_totals *thread = reading->threads[i] =
        thread_row(reading->totals, reading->process, i);
    thread->tid = record.tid;
    thread->name = thread_name(reading, record.tid);
    thread->takeovers = record.takeovers;
    times_add_record(&thread->run, &record.run);
  }
}

static void add_routes(struct reading *reading) {
  struct coinstr_hop_record record;
  for (uint32_t i = 1; i <= trace_count(reading->trace, COINSTR_POOL_HOPS); i++) {
    if (!trace_copy(reading->trace, COINSTR_POOL_HOPS, i, &record))
      continue;
    struct route_totals *route =
        route_row(reading->totals, reading->process, site_at(reading, record.site), record.from_tid,
                  record.to_tid);
    route->from_name = thread_name(reading, record.from_tid);
    route->to_name = thread_name(reading, record.to_tid);
    route->hops += record.hops;
  }
}

static void sum_functions(struct totals *totals) {
  struct coroutine_counts sum = {0};
  for (unsigned i = 0; i < totals->functions->len; i++) {
    const struct function_totals *function = totals->functions->pdata[i];
    sum.created += function->coroutines.created;
    sum.finished += function->coroutines.finished;
    sum.cancelled += function->coroutines.cancelled;
    sum.live += function->coroutines.live;
    sum.inherited += function->coroutines.inherited;
  }
  totals->coroutines = sum;
}

void totals_add(struct totals *totals, struct trace *trace) {
  const struct coinstr_trace_header *header = trace_header(trace);
  uint32_t site_count = trace_count(trace, COINSTR_POOL_SITES);
  g_autofree struct function_totals **functions = g_new0(struct function_totals *, site_count + 1);
  g_autofree struct site_totals **sites = g_new0(struct site_totals *, site_count + 1);
  g_autofree struct thread_totals **threads =
      g_new0(struct thread_totals *, trace_count(trace, COINSTR_POOL_THREADS) + 1);
  struct reading reading = {
      totals,    trace, {header->run_id, header->start_realtime_ns, header->pid},
      functions, sites, threads};
  add_sites(&reading);
  add_threads(&reading);
  add_times(&reading);
  struct coinstr_coroutine_record coroutine;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_COROUTINES); i++)
    if (trace_coroutine(trace, i, &coroutine))
      add_live(&reading, &coroutine);
  add_open_slices(&reading);
  add_routes(&reading);
  sum_functions(totals);

  struct history_counts history = history_count(trace);
  totals->history.events += history.events;
  totals->history.overwritten += history.overwritten;
  totals->history.lost += history.lost;
  totals->traces++;
  totals->duration_ns += trace_age(trace, header->start_ns);
  losses_add(&totals->losses, trace);
}

static void reduce(uint64_t *count, uint64_t by) {
  *count -= MIN(*count, by);
}

void totals_subtract(struct totals *totals, const struct totals *earlier) {
  for (unsigned i = 0; i < earlier->functions->len; i++) {
    const struct function_totals *old = earlier->functions->pdata[i];
    struct function_totals *function = function_row(totals, &old->site);
    reduce(&function->coroutines.created, old->coroutines.created);
    reduce(&function->coroutines.finished, old->coroutines.finished);
    reduce(&function->coroutines.cancelled, old->coroutines.cancelled);
    reduce(&function->hops, old->hops);
    times_subtract(&function->run, &old->run);
  }
  for (unsigned i = 0; i < earlier->sites->len; i++) {
    const struct site_totals *old = earlier->sites->pdata[i];
    struct site_totals *site = site_row(totals, &old->site);
    reduce(&site->declined, old->declined);
    reduce(&site->hops, old->hops);
    times_subtract(&site->suspended, &old->suspended);
  }
  for (unsigned i = 0; i < earlier->threads->len; i++) {
    const struct thread_row *old = earlier->threads->pdata[i];
    times_subtract(&thread_row(totals, old->process, old->index)->run, &old->totals.run);
  }
  for (unsigned i = 0; i < earlier->routes->len; i++) {
    const struct route_row *old = earlier->routes->pdata[i];
    struct route_totals *route =
        route_row(totals, old->process, site_row(totals, &old->totals.site->site),
                  old->totals.from_tid, old->totals.to_tid);
    reduce(&route->hops, old->totals.hops);
  }
  sum_functions(totals);
  reduce(&totals->duration_ns, earlier->duration_ns);
}
