#include <faults/history.hpp>

#include <algorithm>
#include <set>
#include <span>
#include <sstream>
#include <utility>

namespace orchard::faults {
namespace {

using MessageId = std::pair<std::string, std::int64_t>;
enum class Fate { Undone, InDoubt, Confirmed };

struct Send {
    std::int64_t transaction = 0;
    Fate fate = Fate::InDoubt;
};

struct Delivery {
    std::int64_t time = 0;
    std::string sink;
    MessageId id;
    bool flagged = false;
    /// Of its acknowledgement.
    Fate fate = Fate::Undone;
};

class Checker {
public:
    void read(const Log& log) {
        std::size_t unsettled = deliveries_.size();
        const auto settle = [&](Fate fate) {
            for (Delivery& delivery : std::span(deliveries_).subspan(unsettled)) {
                delivery.fate = fate;
            }
        };
        for (const std::string& line : log) {
            std::istringstream words(line);
            std::int64_t time = 0;
            std::string event;
            MessageId id;
            words >> time >> event;
            if (event == "sending" && words >> id.first >> id.second) {
                words >> sends_[id].transaction;
            } else if ((event == "sent" || event == "unsent") && words >> id.first >> id.second) {
                sends_.at(id).fate = event == "sent" ? Fate::Confirmed : Fate::Undone;
            } else if (event == "got") {
                Delivery& delivery = deliveries_.emplace_back(Delivery{time});
                words >> delivery.sink >> delivery.id.first >> delivery.id.second >> delivery.flagged;
            } else if (event == "acknowledging") {
                settle(Fate::InDoubt);
            } else if (event == "acknowledged" || event == "returned" || event == "unknown") {
                settle(event == "acknowledged" ? Fate::Confirmed : event == "returned" ? Fate::Undone : Fate::InDoubt);
                unsettled = deliveries_.size();
            } else {
                verdict_.violations["error"].push_back(line);
            }
        }
    }

    Verdict judge(const std::vector<std::string>& sinks) {
        std::ranges::stable_sort(deliveries_, {}, &Delivery::time);
        for (const auto& [id, send] : sends_) {
            ++(send.fate == Fate::Confirmed ? verdict_.confirmed
               : send.fate == Fate::Undone  ? verdict_.rolledBack
                                            : verdict_.inDoubt);
        }
        for (const Delivery& delivery : deliveries_) {
            if (const auto send = sends_.find(delivery.id); send == sends_.end()) {
                report("phantom", delivery.sink, delivery.id);
            } else if (send->second.fate == Fate::Undone) {
                report("rolled back", delivery.sink, delivery.id);
            } else {
                tookEffect_.emplace(delivery.id.first, send->second.transaction);
            }
        }
        for (const std::string& sink : sinks) {
            judgeCompleteness(sink, judgeDeliveries(sink));
        }
        verdict_.deliveries = deliveries_.size();
        return verdict_;
    }

private:
    void report(const std::string& kind, const std::string& sink, const MessageId& id) {
        verdict_.violations[kind].push_back(sink + " " + id.first + " " + std::to_string(id.second));
    }

    /// Returns the best fate of each message that the sink got.
    ///
    /// A clone that does not yet know of its broken link can hand over what it had read ahead, after the broker gave
    /// that to another. So two deliveries are judged by number, not by time: one at most is unflagged, and one at
    /// most is acknowledged.
    std::map<MessageId, Fate> judgeDeliveries(const std::string& sink) {
        std::map<MessageId, Fate> fates;
        std::map<MessageId, int> unflagged;
        std::map<std::string, std::int64_t> latest;
        for (const Delivery& delivery : deliveries_) {
            if (delivery.sink != sink) {
                continue;
            }
            if (!delivery.flagged && ++unflagged[delivery.id] > 1) {
                report("unflagged", sink, delivery.id);
            }
            const auto [known, isFirst] = fates.try_emplace(delivery.id, delivery.fate);
            if (isFirst && std::exchange(latest[delivery.id.first], delivery.id.second) > delivery.id.second) {
                report("order", sink, delivery.id);
            }
            if (!isFirst && known->second == Fate::Confirmed && delivery.fate == Fate::Confirmed) {
                report("resurrected", sink, delivery.id);
            }
            verdict_.repeats += isFirst ? 0 : 1;
            known->second = std::max(known->second, delivery.fate);
        }
        return fates;
    }

    void judgeCompleteness(const std::string& sink, const std::map<MessageId, Fate>& fates) {
        for (const auto& [id, send] : sends_) {
            const auto got = fates.find(id);
            if (got != fates.end() && got->second != Fate::Undone) {
                continue;
            }
            if (send.fate == Fate::Confirmed) {
                report("lost", sink, id);
            } else if (send.fate == Fate::InDoubt && tookEffect_.contains({id.first, send.transaction})) {
                report("torn", sink, id);
            }
        }
    }

    std::map<MessageId, Send> sends_;
    std::vector<Delivery> deliveries_;
    /// By stream and first number.
    std::set<MessageId> tookEffect_;
    Verdict verdict_;
};

} // namespace

Verdict check(const std::vector<Log>& logs, const std::vector<std::string>& sinks) {
    Checker checker;
    for (const Log& log : logs) {
        checker.read(log);
    }
    return checker.judge(sinks);
}

std::string Verdict::describe() const {
    std::ostringstream text;
    text << confirmed << " sends confirmed, " << rolledBack << " rolled back, " << inDoubt << " in doubt; "
         << deliveries << " deliveries, " << repeats << " of them repeats";
    for (const auto& [kind, cases] : violations) {
        text << "\n" << kind << " (" << cases.size() << "):";
        for (const std::string& one : std::span(cases).first(std::min<std::size_t>(cases.size(), 5))) {
            text << " [" << one << "]";
        }
    }
    return text.str();
}

} // namespace orchard::faults
