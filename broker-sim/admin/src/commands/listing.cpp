#include "commands/listing.hpp"

namespace orchard::admin {
namespace {

/// A slice takes a few milliseconds, and fills about ten responses.
constexpr std::size_t stepsOfSlice = 200, bytesOfSlice = 256 << 10;
constexpr std::size_t fieldOverhead = 24;

FieldType fieldTypeOf(const core::Domain& domain) {
    switch (domain.type) {
    case core::ValueType::Number:
        return FieldType::Number;
    case core::ValueType::Flag:
        return FieldType::Flag;
    default:
        return domain.isList() ? FieldType::List : FieldType::Text;
    }
}

} // namespace

Listing::Listing(const Job& job, int number, std::string_view title, bool brief)
    : job_(job), title_(information(number, fmt::format("Display {} details.", title))) {
    const Request& request = job.request;
    const bool showsAll = request.wantsAll || (!brief && request.wanted.empty() && !request.where);
    for (const Heading& heading : request.form->headings) {
        if (showsAll || heading.isKey || request.wanted.contains(heading.name) ||
            (request.where && request.where->attribute() == heading.name)) {
            shown_.push_back(&heading);
        }
    }
}

bool Listing::mayShow(ObjectKind kind, std::string_view name, Right right) const try {
    job_.authorize(right, kind, name);
    return true;
} catch (const Refusal&) {
    if (!job_.request.isGeneric()) {
        throw;
    }
    return false;
}

bool Listing::needs(std::string_view heading) const {
    return std::ranges::find(shown_, heading, &Heading::name) != shown_.end();
}

void Listing::add(const Row& row) {
    if (const std::optional<Condition>& where = job_.request.where) {
        const auto tested = row.find(where->attribute());
        if (tested == row.end() || !where->holdsFor(tested->second)) {
            return;
        }
    }
    if (records_++ == job_.mostRecords) {
        reply_.records.push_back(
            notice(Skipped, fmt::format("Only the first {} are shown. Narrow the command, or use orchard mqsc.",
                                        job_.mostRecords)));
        throw ListingFull{std::move(reply_)};
    }
    Record& record = reply_.records.emplace_back(title_);
    for (const Heading* heading : shown_) {
        if (const auto value = row.find(heading->name); value != row.end()) {
            record.fields.push_back({std::string(heading->name), value->second, fieldTypeOf(heading->domain)});
            bytes_ += fieldOverhead + heading->name.size() + value->second.size();
        }
    }
}

void Listing::addText(std::string text) {
    bytes_ += text.size();
    reply_.records.push_back({std::move(text), {}});
}

Reply Listing::finish(const Refusal& ifEmpty, int number) {
    if (!reply_.records.empty()) {
        return std::move(reply_);
    }
    return failure({ifEmpty.reason(), ifEmpty.what() + std::string(job_.request.where ? " with this WHERE" : "")},
                   number);
}

bool Listing::isSliceFull() const {
    return steps_ >= stepsOfSlice || bytes_ >= bytesOfSlice;
}

Reply Listing::walk(Step step, Ending ending) && {
    for (steps_ = bytes_ = 0; !isSliceFull(); ++steps_) {
        if (!step(*this)) {
            return ending(*this);
        }
    }
    Reply part = std::exchange(reply_, {});
    // One record stays, so that the last part has one, and finish() knows that something was found.
    if (!part.records.empty()) {
        reply_.records.push_back(std::move(part.records.back()));
        part.records.pop_back();
    }
    std::function<Reply()>& rest = job_.rest;
    rest = [listing = std::move(*this), step = std::move(step), ending = std::move(ending)]() mutable {
        return std::move(listing).walk(std::move(step), std::move(ending));
    };
    return part;
}

std::vector<Heading> withAttributes(std::vector<Heading> headings, const std::vector<ObjectKind>& kinds) {
    const auto given = static_cast<std::ptrdiff_t>(headings.size());
    for (const ObjectKind kind : kinds) {
        for (const core::Attribute* attribute : core::attributesOf(kind)) {
            if (std::ranges::find(headings, attribute->name(), &Heading::name) == headings.end()) {
                headings.push_back({attribute->name(), attribute->domain});
            }
        }
    }
    std::ranges::sort(headings.begin() + given, headings.end(), {}, &Heading::name);
    return headings;
}

Row attributesRow(const Definition& definition) {
    Row row;
    for (const core::Attribute* attribute : core::attributesOf(definition.kind)) {
        if (attribute->appliesTo(definition)) {
            row.emplace_hint(row.end(), attribute->name(), definition.text(attribute->id));
        }
    }
    return row;
}

void setMoment(Row& row, std::string_view dateHeading, std::string_view timeHeading, core::Millis time) {
    row[dateHeading] = time == 0 ? "" : core::localTime(time, "%Y-%m-%d");
    row[timeHeading] = time == 0 ? "" : core::localTime(time, "%H:%M:%S");
}

std::string yesIf(bool condition) {
    return condition ? "YES" : "NO";
}

} // namespace orchard::admin
