/* Modules hold what needs a large library, so that a command which does not use it starts as
 * quickly as without. */
#ifndef IO_MODULES_H
#define IO_MODULES_H

/* Opens a module for good, and gives the address of its table of functions. If that fails it gives
 * NULL, with a message that names the format and the library that it `needs`. */
const void *module_load(const char *file, const char *symbol, const char *format,
                        const char *needs);

#define MODULE_SYMBOL(name) MODULE_SYMBOL_EXPANDED(name)
#define MODULE_SYMBOL_EXPANDED(name) #name

#endif
