/* What a test can ask of the fake driver, through dlsym. */
#ifndef TESTS_DEVICE_FAKE_TRACE_H
#define TESTS_DEVICE_FAKE_TRACE_H

/* The calls that order, wait or free since the last question, each followed by a semicolon. */
const char *fake_trace(void);
void fake_note(const char *call, const void *stream);

#endif
