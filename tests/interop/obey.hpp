#pragma once

#include <orchard/jms.hpp>

/// Runs the commands of CppClient.java from standard input until it ends, and answers each with a line.
void obey(const orchard::jms::ConnectionFactory& factory);
