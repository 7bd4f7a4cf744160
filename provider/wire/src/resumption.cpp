#include "wire/resumption.hpp"

namespace orchard::wire::extension {

void Ledger::count(Reason failure) {
    ++calls;
    if (!failures.empty() && failures.back().last == calls - 1 && failures.back().reason == failure) {
        failures.back().last = calls;
    } else if (failure != Reason::None) {
        failures.push_back({calls, calls, failure});
    }
    while (!failures.empty() && std::cmp_greater(calls - failures.front().last, 2 * mostUnansweredCalls)) {
        failures.pop_front();
    }
}

Reason Ledger::failureOf(std::int64_t call) const {
    const auto found = std::ranges::lower_bound(failures, call, {}, &Failures::last);
    return found != failures.end() && found->first <= call ? found->reason : Reason::None;
}

void write(Writer& writer, const Ledger& ledger) {
    writeVerb(writer, Ledger::verb);
    for (const std::int64_t field :
         {ledger.origin, ledger.crashes, ledger.calls, std::int64_t{std::ssize(ledger.failures)}}) {
        writer.int64(field);
    }
    for (const Ledger::Failures& run : ledger.failures) {
        writer.int64(run.first);
        writer.int64(run.last);
        writeField(writer, run.reason);
    }
}

Ledger readLedger(Reader& reader) {
    Ledger ledger{reader.int64(), reader.int64(), reader.int64()};
    for (std::int64_t runs = reader.int64(); runs > 0; --runs) {
        ledger.failures.push_back({reader.int64(), reader.int64(), static_cast<Reason>(reader.int32())});
    }
    return ledger;
}

} // namespace orchard::wire::extension
