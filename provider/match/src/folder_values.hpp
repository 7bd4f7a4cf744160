#pragma once

#include <wire/folder.hpp>
#include <wire/rfh2.hpp>

#include <forward_list>
#include <vector>

namespace orchard::match {

/// The elements of a message's folders, by name. Of two with one name the later counts, as for the receiver.
/// A malformed folder leaves none. The folders must outlive it.
class FolderValues {
public:
    explicit FolderValues(const wire::Folders& folders) : folders_(folders) {}

    /// Of the usr folder. One inside another is named `outer.inner`. Null if it is missing.
    const wire::FolderValue* property(std::string_view name);
    /// Of any other folder.
    const wire::Element* element(std::string_view folder, std::string_view name);

private:
    using Path = std::pair<std::string_view, std::string_view>;

    void forEachElement(bool ofUser, auto visit);

    const wire::Folders& folders_;
    std::forward_list<std::string> joinedNames_;
    /// Each is sorted when it is first needed. Most selectors need only the first.
    std::optional<std::vector<std::pair<std::string_view, wire::FolderValue>>> properties_;
    std::optional<std::vector<std::pair<Path, wire::Element>>> elements_;
};

} // namespace orchard::match
