// What several views show alike.
#ifndef COINSTR_VIEWS_COMMON_H
#define COINSTR_VIEWS_COMMON_H

#include "model/times.h"
#include "reader/losses.h"
#include "reader/records.h"
#include "support/json_writer.h"

// "server (pid 4242), running for 3.20 s". Not yet terminal-safe. Use g_free.
char *describe_process(struct trace *trace);

// "worker-1 (4243)", or "thread 4243" without a name. Interned, and not yet terminal-safe.
const char *describe_thread(const char *name, uint32_t tid);

// A line for each kind of loss, on standard output or standard error.
void print_losses(FILE *out, const struct losses *losses);

// The member "losses": a count for each kind.
void json_losses(struct json_writer *json, const struct losses *losses);

// {"total", "max", "p50", "p99"}
void json_times(struct json_writer *json, const char *key, const struct times *times);

// The members "function", "file" and "line".
void json_site_members(struct json_writer *json, const struct site *site);

// Opens the snapshot named by --since, which must be an earlier one of the same process.
struct trace *open_earlier_snapshot(const char *path, struct trace *trace, GError **error);

#endif
