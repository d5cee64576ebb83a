# Sets VXG_CFLAGS, and offers --enable-werror and the builds that look for faults.
AC_DEFUN([VXG_COMPILER_FLAGS], [
# Contraction would let fusion and the instruction set change results. The other
# floating-point flags change no value; they let loops be vectorised.
VXG_CFLAGS="-std=c11 -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd"
VXG_CFLAGS="$VXG_CFLAGS -ftree-slp-vectorize"
VXG_CFLAGS="$VXG_CFLAGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla"
# Clang would report each loop that it cannot vectorise, such as those that call libm.
AC_CHECK_DECL([__clang__], [VXG_CFLAGS="$VXG_CFLAGS -Wno-pass-failed"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [VXG_CFLAGS="$VXG_CFLAGS -Werror"])

AC_ARG_ENABLE([fuzzers],
  [AS_HELP_STRING([--enable-fuzzers], [build for `make fuzz', with the sanitizers; needs clang])])
AS_IF([test "$enable_fuzzers" = yes], [
  enable_sanitizers=yes
  VXG_CFLAGS="$VXG_CFLAGS -fsanitize=fuzzer-no-link"
])

AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers@<:@=thread@:>@],
    [build with ASan and UBSan, kernels on sim included, or with ThreadSanitizer])])
AS_CASE([$enable_sanitizers],
  [yes], [
    vxg_sanitizers="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
    VXG_CFLAGS="$VXG_CFLAGS $vxg_sanitizers -fno-omit-frame-pointer"],
  [thread], [VXG_CFLAGS="$VXG_CFLAGS -fsanitize=thread"])
AC_DEFINE_UNQUOTED([SANITIZER_FLAGS], ["$vxg_sanitizers"], [The sanitizers of this build.])
AC_SUBST([SANITIZER_FLAGS], ["$vxg_sanitizers"])
AC_SUBST([VXG_CFLAGS])
])
