/* Some of ITK 5's filters take the axes of a grid for those of space. Ours do so only on request.
 */
#ifndef FILTERS_MATCH_ITK_H
#define FILTERS_MATCH_ITK_H

/* clang-format off */
#define MATCH_ITK(fault)                                                                           \
    {"match_itk", VXG_BOOLEAN, .initial = "0",                                                     \
     .help = "Gives ITK 5's numbers, which are wrong on a turned or mirrored grid: " fault}
/* clang-format on */

#endif
