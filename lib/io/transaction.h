/* What the engine needs of transactions, beyond <voxgraft/file.h>. */
#ifndef IO_TRANSACTION_H
#define IO_TRANSACTION_H

#include <voxgraft/file.h>

/* Leaves it to `to` to commit or abandon the pending files of `from`, which still learns what
 * becomes of them. It hands over all or none. */
vxg_status transaction_hand_over(vxg_transaction *from, vxg_transaction *to);

/* These two give false for NULL. */
/* Whether it has files to commit. */
bool transaction_is_pending(const vxg_transaction *self);
/* Whether one of its files was abandoned, or has been moved or changed since its commit. */
bool transaction_is_outdated(const vxg_transaction *self);

#endif
