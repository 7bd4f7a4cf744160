#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

int main() {
    const orchard::jndi::InitialContext directory{"directory.json"};
    std::cout << directory.lookup<orchard::jms::Topic>("jms/Apples").getTopicName() << '\n';
}
