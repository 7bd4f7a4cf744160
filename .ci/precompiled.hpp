// The standard headers that most sources use, for .ci/precompiled.sh.
#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

/// Never called: the templates that it uses are instantiated once, here.
inline void instantiateCommonTemplates(std::vector<std::string> texts, std::map<std::string, std::string> pairs) {
    const std::optional<std::string> text = "a" + std::to_string(1) + texts.front() + "b";
    texts.push_back(*text);
    pairs[*text] = std::vector(texts).back();
}
