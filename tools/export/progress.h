// One line of progress on standard error, if that is a terminal and the work takes a while.
#ifndef COINSTR_EXPORT_PROGRESS_H
#define COINSTR_EXPORT_PROGRESS_H

// `part` counts from 0.
void progress_begin_part(unsigned part, unsigned parts);
// How much of the part is done, from 0 to 1.
void progress_update(double fraction);
// Clears the line.
void progress_end(void);

#endif
