// What a kernel compiled for sim shares with the library that runs it. This is both C and C++.
#ifndef VXG_SIM_STATE
#define VXG_SIM_STATE

enum { vxg_sim_shared_capacity = 227 << 10 };

typedef struct vxg_sim_index {
    unsigned x, y, z;
} vxg_sim_index;

// What VXG_ENTRY says about an entry.
typedef struct vxg_sim_limits {
    unsigned threads, argument_bytes;
} vxg_sim_limits;

// Each of these may suspend the calling thread.
typedef struct vxg_sim_services {
    // Gives how many threads voted yes.
    unsigned (*barrier)(int vote);
    // The lanes of `mask` meet, and each receives the value of its `source` lane.
    unsigned long long (*shuffle)(unsigned mask, unsigned long long value, unsigned source);
    // They meet, and each receives the values of all 32 lanes and a mask of those that came.
    unsigned (*gather)(unsigned mask, unsigned long long value, unsigned long long *values);
    // The lanes that come to the same line.
    unsigned (*converge)(int line);
    void (*trap)(void);
} vxg_sim_services;

typedef struct vxg_sim_state {
    vxg_sim_index thread, block, threads, blocks;
    const vxg_sim_services *services;
    unsigned char shared[vxg_sim_shared_capacity] __attribute__((aligned(128)));
} vxg_sim_state;

#endif
