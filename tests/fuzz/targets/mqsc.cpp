// Input: an MQSC script. It is run on a new queue manager, which must then start again from what it stored.

#include "administered.hpp"
#include "fuzz.hpp"

#include <admin/language.hpp>

namespace orchard::fuzz {

void test(std::string_view input) {
    MemoryStore store;
    {
        Administered first(store);
        first.administrator.runScript(first.principal, input);
        first.sync();
    }
    Administered second(store);
    admin::completions(takeLine(input));
}

} // namespace orchard::fuzz
