# VXG_FEATURE(name, yes or no, package): notes a line for the summary.
AC_DEFUN([VXG_FEATURE], [
AS_IF([test "$2" = yes], [vxg_state=on], [vxg_state="off (install $3)"])
vxg_features="$vxg_features
  $(printf '%-22s' '$1') $vxg_state"
])

AC_DEFUN([VXG_PRINT_FEATURES], [
AC_MSG_NOTICE([features:$vxg_features])
])
