// The members of the page's data that sum up all traces.
#ifndef COINSTR_EXPORT_HTML_DATA_H
#define COINSTR_EXPORT_HTML_DATA_H

#include "export/html_places.h"
#include "model/findings.h"
#include "model/profile.h"

void page_write_totals(struct json_writer *json, struct places *places,
                       const struct totals *totals);
void page_write_findings(struct json_writer *json, const GPtrArray *findings);
void page_write_stacks(struct json_writer *json, struct places *places,
                       const struct profile *profile);

#endif
