/* The order in which a scan adds. Samples form runs, runs tiles, and tiles spans. Each level is
 * summed from left to right, and a result is span + (tile + (run + sample)), where each word stands
 * for the sum of what comes before within the level above. So sums of positive terms never fall. */
enum { SCAN_RUN = 8, SCAN_RUNS = 256, SCAN_TILE = SCAN_RUN * SCAN_RUNS, MOST_SPANS = 1024 };
