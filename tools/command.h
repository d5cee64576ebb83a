/* A subcommand is one constant descriptor, listed in main.c. Its table of options is the one
 * source for parsing and for help. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include <voxgraft/voxgraft.h>

#include <stdio.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
enum { EXIT_USAGE = 2 };

typedef struct option option;
struct option {
    const char *name;  /* with its dashes; "-o, --output" gives it two */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
    /* Stores the value at `target`, or says what is wrong with it. Returns an exit status. */
    int (*parse)(const option *self, const char *value);
    void *target;
};

int parse_flag(const option *self, const char *value);  /* a bool */
int parse_text(const option *self, const char *value);  /* a const char * */
int parse_count(const option *self, const char *value); /* an int, 0 or more */
int parse_positive_count(const option *self, const char *value);
int parse_bytes(const option *self, const char *value);  /* an int64_t, from a size such as 64M */
int parse_plugin(const option *self, const char *value); /* loads it at once */

#define PLUGIN_OPTION                                                                              \
    {                                                                                              \
        "--plugin", "FILE", "load outside filters; may be repeated", parse_plugin, NULL            \
    }

#define MEMORY_OPTIONS(host, device)                                                               \
    {"--memory", "SIZE", "a limit on the host, such as 64M; larger jobs run in pieces",            \
     parse_bytes, host},                                                                           \
    {                                                                                              \
        "--device-memory", "SIZE", "the same on the device; default what is free", parse_bytes,    \
            device                                                                                 \
    }

typedef struct command {
    const char *name;
    const char *operands; /* as help shows them; NULL if it takes none */
    const char *help;
    const option *options; /* ends with a zeroed entry; NULL for none */
    /* Gets the words that are not options, and returns the exit status. */
    int (*run)(int count, char **words);
    bool is_shared; /* under MPI it runs on every rank, and not on the first alone */
} command;

extern const command run_command, info_command, series_command, list_command, help_command,
    devices_command, new_filter_command, register_command;
extern const command simulated_geometry_command, fdk_command, sart_command,
    conjugate_gradient_command, forward_projections_command;
/* Ends with NULL. */
extern const command *const commands[];

const command *find_command(const char *name);
/* Takes the options out of `words`, and runs the command on the rest. */
int execute(const command *self, int count, char **words);

void print_usage(FILE *to);
void print_command_help(const command *self);

/* Prints a line on standard error, and returns `exit_status`. */
int complain(int exit_status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* These two print the library's last error. The second is for calls that check what the user
 * typed, where a bad argument is wrong usage. */
int report_failure(void);
int report_refusal(void);
vxg_status fail_no_memory(void);

/* A stream that prints into a string. */
typedef struct memory_stream {
    FILE *stream;
    char *text;
    size_t length;
} memory_stream;

vxg_status memory_stream_open(memory_stream *self);
/* Gives the string, to free. NULL if `status`, which tells how the printing went, is a failure, or
 * if memory ran out. */
char *memory_stream_close(memory_stream *self, vxg_status status);

/* Fails, once, if anything that was printed has not reached standard output. */
vxg_status flush_output(void);

#endif
