// What the page shows of one trace's slices. Of too many it keeps the latest and the longest, and
// how busy each thread was throughout.
#ifndef COINSTR_EXPORT_HTML_TIMELINE_H
#define COINSTR_EXPORT_HTML_TIMELINE_H

#include "export/export.h"
#include "export/html_places.h"

struct timeline;

// It gets one of `shares` of the room that the page has for timelines.
struct timeline *timeline_new(const struct export_input *input, unsigned shares);
// `view` is the timeline.
void timeline_add(void *view, const struct slice *slice);
// Writes one object, and frees the timeline.
void timeline_close(struct timeline *timeline, struct json_writer *json, struct places *places,
                    const struct totals *totals);

#endif
