#pragma once

#include <string_view>

namespace orchard::core {

/// The kinds of Record. Their names are stored, so they never change.
struct RecordKind {
    std::string_view name;
};

namespace record {
// The core's own.
constexpr RecordKind branch{"branch"}; ///< by XID; an XA branch that is prepared, or was resolved by hand
constexpr RecordKind clock{"clock"};
constexpr RecordKind committing{"committing"}; ///< by unit of work; its parts that are left must be applied
constexpr RecordKind erasing{"erasing"}; ///< by queue id; tells salvage that those entries were dropped on purpose
constexpr RecordKind object{"object"};
constexpr RecordKind page{"page"}; ///< by queue id and block; describes entries, so that a start need not read them
constexpr RecordKind partOfWork{"part of work"}; ///< by unit of work and number; void without `committing`
constexpr RecordKind prepared{"prepared"};       ///< by XID and number; a part of the work of a `branch`
constexpr RecordKind removedObject{"removed"};   ///< keeps a deleted SYSTEM object from coming back
constexpr RecordKind security{"security"};
constexpr RecordKind subscription{"subscription"};
constexpr RecordKind watermark{"watermark"};
// The core's long jobs.
constexpr RecordKind anchorMove{"anchor move"};      ///< by topic object
constexpr RecordKind chosenToMove{"chosen to move"}; ///< the sequence numbers for the `move` with its key
constexpr RecordKind move{"move"};                   ///< by the source's queue id
constexpr RecordKind retainedClearing{"retained clearing"};
constexpr RecordKind retainedDelivery{"retained delivery"}; ///< by SUBID
// Queued publish/subscribe.
constexpr RecordKind deferredPut{"deferred put"};
// The network.
constexpr RecordKind senderChannel{"sender"};
constexpr RecordKind batchInDoubt{"batch in doubt"}; ///< by the channel's name, a blank, and digits that give the order
constexpr RecordKind receiverChannel{"receiver"};    ///< by the channel's name, a blank, and the sender's id
constexpr RecordKind stoppedReceiver{"stopped receiver"};
constexpr RecordKind clusterMember{"cluster member"}; ///< by the cluster's name, a blank, and the member's
constexpr RecordKind hierarchy{"hierarchy"};
// The server.
constexpr RecordKind stoppedClientChannel{"stopped client channel"};
constexpr RecordKind multicastSecret{"multicast"}; ///< by COMMINFO object, so that keys survive a restart
constexpr RecordKind ledger{"ledger"};
constexpr RecordKind run{"run"};

/// The kinds that a start does not load, because there may be any number of them.
constexpr bool staysOnDisk(std::string_view kind) {
    return kind == ledger.name;
}
} // namespace record

} // namespace orchard::core
