#include "model/profile.h"

#include "model/stacks.h"

// Past these, stacks are cut down to their innermost frame and labels become one.
enum { MAX_FRAMES = 100000, MAX_SAMPLES = 300000 };

static const struct site no_history = {
    .entry = &no_history, .function = "[no history]", .file = "", .awaiter = ""};
static const struct site too_many = {
    .entry = &too_many, .function = "[too many stacks]", .file = "", .awaiter = ""};
static const char other_label[] = "[other]";

// A site or function of the totals, and how much of its figures the stacks account for.
struct account {
  const struct site *site;
  const struct site_totals *waits;
  const struct function_totals *runs;
  uint64_t spent[PROFILE_VALUE_COUNT];
  struct profile_frame *last_frame;
};

struct profile_index {
  const struct totals *totals;
  bool is_all;
  GHashTable *frames;
  GHashTable *samples;
  GHashTable *accounts; // By their site.
  GStringChunk *labels;
};

// The visitor of one trace.
struct reading {
  struct profile *profile;
  struct account **accounts; // By the trace's own sites.
  const char *label;         // The last one seen, and the profile's copy of it.
  const char *kept_label;
  void (*also)(void *view, const struct slice *slice);
  void *view;
};

struct stack_cache {
  uint64_t wait;
  struct profile_frame *frame;
};

// Frames and samples both begin with the two pointers that tell them apart.
static guint hash_pair(const void *key) {
  const uintptr_t *pair = key;
  return (guint)(((pair[0] * 31 + pair[1]) * 0x9e3779b97f4a7c15) >> 32);
}

static gboolean equal_pairs(const void *a, const void *b) {
  return memcmp(a, b, 2 * sizeof(void *)) == 0;
}

struct profile *profile_new(const struct totals *totals, const struct selection *selection) {
  struct profile *profile = g_new(struct profile, 1);
  profile->frames = g_ptr_array_new_with_free_func(g_free);
  profile->samples = g_ptr_array_new_with_free_func(g_free);
  profile->index = g_new(struct profile_index, 1);
  *profile->index = (struct profile_index){totals,
                                           selection_is_all(selection),
                                           g_hash_table_new(hash_pair, equal_pairs),
                                           g_hash_table_new(hash_pair, equal_pairs),
                                           g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                           g_string_chunk_new(4096)};
  return profile;
}

void profile_free(struct profile *profile) {
  if (!profile)
    return;
  g_hash_table_unref(profile->index->frames);
  g_hash_table_unref(profile->index->samples);
  g_hash_table_unref(profile->index->accounts);
  g_string_chunk_free(profile->index->labels);
  g_free(profile->index);
  g_ptr_array_unref(profile->frames);
  g_ptr_array_unref(profile->samples);
  g_free(profile);
}

static struct profile_frame *intern_frame(struct profile *profile, struct profile_frame *outer,
                                          const struct site *site, bool is_limited) {
  struct profile_frame key = {.outer = outer, .site = site};
  struct profile_frame *frame = g_hash_table_lookup(profile->index->frames, &key);
  if (frame)
    return frame;
  if (is_limited && profile->frames->len >= MAX_FRAMES)
    return intern_frame(profile, intern_frame(profile, NULL, &too_many, false), site, false);
  key.index = profile->frames->len;
  key.depth = outer ? outer->depth + 1 : 1;
  frame = g_memdup2(&key, sizeof key);
  g_ptr_array_add(profile->frames, frame);
  g_hash_table_add(profile->index->frames, frame);
  return frame;
}

static struct profile_sample *intern_sample(struct profile *profile, struct profile_frame *frame,
                                            const char *label) {
  if (frame->last_sample && frame->last_sample->label == label)
    return frame->last_sample;
  struct profile_sample key = {.frame = frame, .label = label};
  struct profile_sample *sample = g_hash_table_lookup(profile->index->samples, &key);
  if (!sample && label && label != other_label && profile->samples->len >= MAX_SAMPLES)
    return intern_sample(profile, frame, other_label);
  if (!sample) {
    g_ptr_array_add(profile->samples, sample = g_memdup2(&key, sizeof key));
    g_hash_table_add(profile->index->samples, sample);
  }
  return frame->last_sample = sample;
}

static struct account *open_account(struct profile *profile, const struct site_totals *waits,
                                    const struct function_totals *runs) {
  const struct site *site = waits ? &waits->site : runs ? &runs->site : &no_history;
  struct account *account = g_hash_table_lookup(profile->index->accounts, site);
  if (!account) {
    account = g_new(struct account, 1);
    *account = (struct account){.site = site, .waits = waits, .runs = waits ? NULL : runs};
    g_hash_table_insert(profile->index->accounts, (void *)site, account);
  }
  return account;
}

static struct account *account_of(struct reading *reading, const struct site *site) {
  struct account **account = &reading->accounts[site->index];
  const struct totals *totals = reading->profile->index->totals;
  if (G_UNLIKELY(!*account))
    *account =
        open_account(reading->profile, site == site->entry ? NULL : totals_find_site(totals, site),
                     totals_find_function(totals, site));
  return *account;
}

static uint64_t unspent(const struct account *account, enum profile_value value) {
  uint64_t total = 0;
  if (account->runs && value == PROFILE_RUN)
    total = account->runs->run.total_ns;
  else if (account->waits && value != PROFILE_RUN)
    total = value == PROFILE_SUSPENDED ? account->waits->suspended.total_ns
            : value == PROFILE_RESUMES ? account->waits->suspended.count
                                       : account->waits->hops;
  return total - MIN(total, account->spent[value]);
}

// Where events are missing, the history can seem to hold more than there ever was.
static void spend(struct account *account, struct profile_sample *sample, enum profile_value value,
                  uint64_t amount) {
  amount = MIN(amount, unspent(account, value));
  account->spent[value] += amount;
  sample->values[value] += amount;
}

static struct profile_frame *frame_in(struct reading *reading, struct profile_frame *outer,
                                      const struct site *site) {
  struct account *account = account_of(reading, site);
  if (outer && outer->depth >= REPLAY_MAX_DEPTH)
    outer = outer->outer;
  if (!account->last_frame || account->last_frame->outer != outer)
    account->last_frame = intern_frame(reading->profile, outer, account->site, true);
  return account->last_frame;
}

static struct profile_sample *sample_of(struct reading *reading, struct profile_frame *frame,
                                        const char *label) {
  if (label != reading->label) {
    reading->label = label;
    reading->kept_label =
        label ? g_string_chunk_insert_const(reading->profile->index->labels, label) : NULL;
  }
  return intern_sample(reading->profile, frame, reading->kept_label);
}

// The stack of a suspended coroutine, which is worked out once for each wait.
static struct profile_frame *frame_of_wait(struct reading *reading, struct replayed *coroutine,
                                           unsigned depth) {
  if (!coroutine || depth > REPLAY_MAX_DEPTH)
    return NULL;
  struct stack_cache *cache = (struct stack_cache *)coroutine->view_state;
  if (cache->wait != coroutine->wait) {
    struct profile_frame *outer = frame_of_wait(reading, replayed_awaiter(coroutine), depth + 1);
    *cache = (struct stack_cache){coroutine->wait, frame_in(reading, outer, coroutine->site)};
  }
  return cache->frame;
}

// Until it is awaited, a coroutine's first slice belongs to the one whose call made it.
static struct profile_frame *frame_around(struct reading *reading, const struct slice *slice,
                                          unsigned depth) {
  struct replayed *awaiter = replayed_awaiter(slice->coroutine);
  const struct slice *outer = slice->outer;
  if (awaiter || !outer || slice->site != slice->site->entry || depth > REPLAY_MAX_DEPTH)
    return frame_of_wait(reading, awaiter, 0);
  return frame_in(reading, frame_around(reading, outer, depth + 1), outer->site->entry);
}

static void add_slice(void *view, const struct slice *slice) {
  struct reading *reading = view;
  if (reading->also)
    reading->also(reading->view, slice);
  if (!slice->end_site && reading->profile->index->is_all)
    return;
  struct profile_frame *frame = frame_in(reading, frame_around(reading, slice, 0), slice->site);
  spend(account_of(reading, slice->site->entry), sample_of(reading, frame, slice->coroutine->label),
        PROFILE_RUN, slice->run_ns);
}

// Gives the part of a wait from before its awaiter's began. That is a stack of its own, unless the
// coroutine was only being handed to its awaiter.
static uint64_t add_unawaited_part(struct reading *reading, const struct wait *wait) {
  const struct replayed *coroutine = wait->coroutine, *awaiter = replayed_awaiter(coroutine);
  if (!awaiter || awaiter->since_ns <= coroutine->since_ns)
    return 0;
  uint64_t ns = MIN(awaiter->since_ns, wait->end_ns) - coroutine->since_ns;
  if (coroutine->site->kind != COINSTR_SITE_INITIAL)
    sample_of(reading, frame_in(reading, NULL, coroutine->site), coroutine->label)
        ->values[PROFILE_WAITING] += ns;
  return ns;
}

static void add_wait(void *view, const struct wait *wait) {
  struct reading *reading = view;
  struct replayed *coroutine = wait->coroutine;
  struct profile_sample *sample =
      sample_of(reading, frame_of_wait(reading, coroutine, 0), coroutine->label);
  uint64_t ns = wait->end_ns - coroutine->since_ns;
  sample->values[PROFILE_WAITING] += ns - add_unawaited_part(reading, wait);
  if (wait->how != WAIT_RESUMED)
    return;
  struct account *account = account_of(reading, coroutine->site);
  spend(account, sample, PROFILE_SUSPENDED, ns);
  spend(account, sample, PROFILE_RESUMES, 1);
  spend(account, sample, PROFILE_HOPS, wait->hops);
}

static void add_live(struct reading *reading, const struct live *live) {
  g_autoptr(Stacks) stacks = stacks_new(live);
  g_autofree struct profile_frame **frames = g_new(struct profile_frame *, stacks->frames->len);
  for (unsigned i = 0; i < stacks->frames->len; i++) {
    const struct stack_frame *frame = stacks->frames->pdata[i];
    frames[i] = frame_in(reading, frame->outer ? frames[frame->outer->index] : NULL, frame->site);
  }
  for (uint32_t i = 0; i < live->count; i++) {
    const struct live_coroutine *coroutine = &live->coroutines[i];
    struct profile_sample *sample =
        sample_of(reading, frames[stacks_frame_of(stacks, coroutine)->index], coroutine->label);
    sample->values[PROFILE_LIVE]++;
    sample->values[PROFILE_LIVE_BYTES] += live_bytes(coroutine);
  }
}

uint64_t profile_add(struct profile *profile, const struct live *live, struct replay *replay,
                     void (*also)(void *view, const struct slice *slice), void *view) {
  static const struct replay_visitor visitor = {.view_state_size = sizeof(struct stack_cache),
                                                .slice_ended = add_slice,
                                                .wait_ended = add_wait};
  g_autofree struct account **accounts =
      g_new0(struct account *, trace_count(live->trace, COINSTR_POOL_SITES) + 1);
  struct reading reading = {.profile = profile, .accounts = accounts, .also = also, .view = view};
  if (profile->index->is_all)
    add_live(&reading, live);
  return replay_run(replay, &visitor, &reading);
}

static void add_remainder(struct profile *profile, struct account *account) {
  for (enum profile_value value = PROFILE_RUN; value <= PROFILE_HOPS; value++) {
    if (!unspent(account, value))
      continue;
    struct profile_frame *root = intern_frame(profile, NULL, &no_history, false);
    struct profile_frame *frame = intern_frame(profile, root, account->site, false);
    spend(account, intern_sample(profile, frame, NULL), value, UINT64_MAX);
  }
}

// Several coroutines awaited at once may wait for longer than their awaiter does.
static void leave_out_inner_waits(struct profile *profile) {
  g_autofree uint64_t *inner_ns = g_new0(uint64_t, profile->frames->len);
  g_autofree uint64_t *own_ns = g_new0(uint64_t, profile->frames->len);
  for (unsigned i = 0; i < profile->samples->len; i++) {
    const struct profile_sample *sample = profile->samples->pdata[i];
    own_ns[sample->frame->index] += sample->values[PROFILE_WAITING];
  }
  for (unsigned i = profile->frames->len; i-- > 0;) {
    struct profile_frame *frame = profile->frames->pdata[i];
    frame->waiting_ns = MAX(own_ns[i], inner_ns[i]);
    if (frame->outer)
      inner_ns[frame->outer->index] += frame->waiting_ns;
  }
  // The labels of a frame share what is left in proportion.
  for (unsigned i = 0; i < profile->samples->len; i++) {
    struct profile_sample *sample = profile->samples->pdata[i];
    uint32_t index = sample->frame->index;
    uint64_t *ns = &sample->values[PROFILE_WAITING];
    if (*ns && own_ns[index])
      *ns = (uint64_t)((__uint128_t)*ns * (sample->frame->waiting_ns - inner_ns[index]) /
                       own_ns[index]);
  }
}

void profile_finish(struct profile *profile) {
  const struct totals *totals = profile->index->totals;
  for (unsigned i = 0; profile->index->is_all && i < totals->functions->len; i++)
    add_remainder(profile, open_account(profile, NULL, totals->functions->pdata[i]));
  for (unsigned i = 0; profile->index->is_all && i < totals->sites->len; i++)
    add_remainder(profile, open_account(profile, totals->sites->pdata[i], NULL));
  leave_out_inner_waits(profile);
}
