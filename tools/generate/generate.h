/* The build writes two files from the descriptors of the built-in filters. */
#ifndef TOOLS_GENERATE_GENERATE_H
#define TOOLS_GENERATE_GENERATE_H

/* Each prints to standard output. */
void print_header(void);
void print_reference(void);

#endif
