/* An image as lines along one axis. Line i + inner * k starts at sample i + inner * length * k, and
 * has a step of `inner`. */
typedef struct lines {
    int64_t inner, length, outer;
} lines;
