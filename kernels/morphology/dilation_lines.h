/* A sweep over a table of keys, for the host and the kernel alike. Along x, lengths count packets
 * of 16 bytes. The table holds the output's box and, around it, all that its windows cover. */
typedef struct line_sweep {
    int64_t stride[4];         /* of the table */
    int64_t first[4], size[4]; /* the box in it to compute */
    int64_t tile[3];           /* a block's share of that */
    int64_t margin;            /* the packets that a block takes more on either side */
    int64_t widest;            /* how far the widest line reaches from its centre, in voxels */
} line_sweep;
