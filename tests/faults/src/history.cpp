#include <faults/history.hpp>

#include <algorithm>
#include <chrono>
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

struct Replay {
    std::int64_t time = 0;
    bool hadFailed = false;
};

/// What an administrator saw of one sink's messages.
struct SetAside {
    std::map<MessageId, std::vector<Replay>> replays;
    std::multiset<MessageId> remaining;
};

/// A replay puts messages behind later ones, so order holds among those of a stream that were in the same replays.
using Lane = std::pair<std::string, std::vector<std::int64_t>>;

class Checker {
public:
    explicit Checker(const std::map<std::string, std::string>& sources) : sources_(sources) {}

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
            std::string sink;
            std::string owner;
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
            } else if (event == "interrupted") {
                ++verdict_.interruptedCalls;
            } else if (event == "failing") {
                ++verdict_.failures;
            } else if (event == "replaying" && words >> sink >> id.first >> id.second) {
                Replay& replay = setAside_[sink].replays[id].emplace_back(Replay{time});
                words >> replay.hadFailed;
                ++(replay.hadFailed ? verdict_.replayedAfterFailing : verdict_.replayedAfterReplacement);
            } else if (event == "aside" && words >> sink >> id.first >> id.second) {
                setAside_[sink].remaining.insert(id);
            } else if (event == "replaced" && words >> owner) {
                replacedAt_[owner] = time;
            } else if (event == "confirmed" && words >> owner) {
                confirmations_.emplace(owner, time);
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
            judgeOrigin(delivery.sink, delivery.id);
        }
        for (const auto& [sink, setAside] : setAside_) {
            for (const MessageId& id : setAside.remaining) {
                judgeOrigin(sink, id);
            }
        }
        for (const std::string& sink : sinks) {
            judgeCompleteness(sink, judgeDeliveries(sink));
        }
        for (const auto& [owner, time] : confirmations_) {
            if (replacedAt_.contains(owner) && replacedAt_[owner] <= time) {
                verdict_.violations["two owners"].push_back(owner);
            }
        }
        verdict_.replacedOwners = replacedAt_.size();
        verdict_.deliveries = deliveries_.size();
        return verdict_;
    }

private:
    void report(const std::string& kind, const std::string& sink, const MessageId& id) {
        verdict_.violations[kind].push_back(sink + " " + id.first + " " + std::to_string(id.second));
    }

    void judgeOrigin(const std::string& sink, const MessageId& id) {
        if (const auto send = sends_.find(id); send == sends_.end()) {
            report("phantom", sink, id);
        } else if (send->second.fate == Fate::Undone) {
            report("rolled back", sink, id);
        } else {
            tookEffect_.emplace(id.first, send->second.transaction);
        }
    }

    const std::string& sourceOf(const std::string& sink) const {
        const auto found = sources_.find(sink);
        return found != sources_.end() ? found->second : sink;
    }

    std::vector<Replay> replaysBefore(const Delivery& delivery, const std::string& sink) {
        const auto& all = setAside_[sink].replays;
        const auto found = all.find(delivery.id);
        std::vector<Replay> replays = found != all.end() ? found->second : std::vector<Replay>();
        std::erase_if(replays, [&](const Replay& replay) { return replay.time > delivery.time; });
        return replays;
    }

    Lane laneOf(const Delivery& delivery) {
        Lane lane{delivery.id.first, {}};
        for (const Replay& replay : replaysBefore(delivery, sourceOf(delivery.sink))) {
            lane.second.push_back(replay.time);
        }
        return lane;
    }

    /// Returns the best fate of each message that the sink got.
    ///
    /// A clone that does not yet know of its broken link can hand over what it had read ahead, after the broker gave
    /// that to another. So two deliveries are judged by number, not by time: one at most is unflagged, and one at
    /// most is acknowledged. A message that was set aside for its failures starts afresh when it is replayed.
    std::map<MessageId, Fate> judgeDeliveries(const std::string& sink) {
        std::map<MessageId, Fate> fates;
        std::map<MessageId, int> unflagged;
        std::map<Lane, std::int64_t> latestFirst;
        std::map<Lane, std::int64_t> latestAcknowledged;
        for (const Delivery& delivery : deliveries_) {
            if (delivery.sink != sink) {
                continue;
            }
            const auto freshStarts = 1 + std::ranges::count_if(replaysBefore(delivery, sink), &Replay::hadFailed);
            if (!delivery.flagged && ++unflagged[delivery.id] > freshStarts) {
                report("unflagged", sink, delivery.id);
            }
            const auto [known, isFirst] = fates.try_emplace(delivery.id, delivery.fate);
            const auto isOvertaken = [&](std::map<Lane, std::int64_t>& latest) {
                return std::exchange(latest[laneOf(delivery)], delivery.id.second) > delivery.id.second;
            };
            if ((isFirst && isOvertaken(latestFirst)) ||
                (delivery.fate == Fate::Confirmed && isOvertaken(latestAcknowledged))) {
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
        Verdict::Account& account = verdict_.accounts[sink];
        for (const auto& [id, send] : sends_) {
            const auto got = fates.find(id);
            const Fate fate = got != fates.end() ? got->second : Fate::Undone;
            const std::size_t copiesAside = setAside_[sourceOf(sink)].remaining.count(id);
            if (copiesAside + (fate == Fate::Confirmed ? 1 : 0) > 1) {
                report("resurrected", sink, id);
            }
            if (copiesAside > 0 || fate != Fate::Undone) {
                (copiesAside > 0 ? account.setAside : account.handled) += send.fate == Fate::Confirmed ? 1 : 0;
            } else if (send.fate == Fate::Confirmed) {
                report("lost", sink, id);
            } else if (send.fate == Fate::InDoubt && tookEffect_.contains({id.first, send.transaction})) {
                report("torn", sink, id);
            }
        }
    }

    const std::map<std::string, std::string>& sources_;
    std::map<std::string, SetAside> setAside_;
    std::map<MessageId, Send> sends_;
    std::vector<Delivery> deliveries_;
    /// By stream and first number.
    std::set<MessageId> tookEffect_;
    std::map<std::string, std::int64_t> replacedAt_;
    std::multimap<std::string, std::int64_t> confirmations_;
    Verdict verdict_;
};

} // namespace

std::string timeOfLine() {
    return std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
}

Verdict check(const std::vector<Log>& logs, const std::vector<std::string>& sinks,
              const std::map<std::string, std::string>& sources) {
    Checker checker(sources);
    for (const Log& log : logs) {
        checker.read(log);
    }
    return checker.judge(sinks);
}

std::string Verdict::describe() const {
    std::ostringstream text;
    text << confirmed << " sends confirmed, " << rolledBack << " rolled back, " << inDoubt << " in doubt; "
         << deliveries << " deliveries, " << repeats << " of them repeats and " << failures
         << " failures on poison; replayed " << replayedAfterFailing << " that had failed and "
         << replayedAfterReplacement << " of replaced backlogs";
    if (interruptedCalls > 0) {
        text << "; " << interruptedCalls << " calls ended with 2549";
    }
    if (replacedOwners > 0) {
        text << "; " << replacedOwners << " replaced owners asked for more";
    }
    for (const auto& [sink, account] : accounts) {
        text << "\n" << sink << ": " << account.handled << " handled, " << account.setAside << " set aside";
    }
    for (const auto& [kind, cases] : violations) {
        text << "\n" << kind << " (" << cases.size() << "):";
        for (const std::string& one : std::span(cases).first(std::min<std::size_t>(cases.size(), 5))) {
            text << " [" << one << "]";
        }
    }
    return text.str();
}

} // namespace orchard::faults
