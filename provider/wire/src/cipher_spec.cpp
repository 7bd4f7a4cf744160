#include "wire/cipher_spec.hpp"

#include <algorithm>
#include <api/text.hpp>
#include <fmt/core.h>

#include <stdexcept>

namespace orchard::wire {
namespace {

constexpr int tls12 = 0x0303, tls13 = 0x0304;

constexpr CipherSpec cipherSpecs[] = {
    {"ANY", "*ANY", tls12, tls13},
    {"ANY_TLS12", "*TLS12", tls12, tls12},
    {"ANY_TLS12_OR_HIGHER", "*TLS12ORHIGHER", tls12, tls13},
    {"ANY_TLS13", "*TLS13", tls13, tls13},
    {"ANY_TLS13_OR_HIGHER", "*TLS13ORHIGHER", tls13, tls13},
    {"TLS_AES_128_GCM_SHA256", "TLS_AES_128_GCM_SHA256", tls13, tls13},
    {"TLS_AES_256_GCM_SHA384", "TLS_AES_256_GCM_SHA384", tls13, tls13},
    {"TLS_CHACHA20_POLY1305_SHA256", "TLS_CHACHA20_POLY1305_SHA256", tls13, tls13},
    {"ECDHE_ECDSA_AES_128_CBC_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256", tls12, tls12},
    {"ECDHE_ECDSA_AES_256_CBC_SHA384", "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA384", tls12, tls12},
    {"ECDHE_ECDSA_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", tls12, tls12},
    {"ECDHE_ECDSA_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", tls12, tls12},
    {"ECDHE_RSA_AES_128_CBC_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256", tls12, tls12},
    {"ECDHE_RSA_AES_256_CBC_SHA384", "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA384", tls12, tls12},
    {"ECDHE_RSA_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", tls12, tls12},
    {"ECDHE_RSA_AES_256_GCM_SHA384", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", tls12, tls12},
    {"TLS_RSA_WITH_AES_128_CBC_SHA256", "TLS_RSA_WITH_AES_128_CBC_SHA256", tls12, tls12},
    {"TLS_RSA_WITH_AES_256_CBC_SHA256", "TLS_RSA_WITH_AES_256_CBC_SHA256", tls12, tls12},
    {"TLS_RSA_WITH_AES_128_GCM_SHA256", "TLS_RSA_WITH_AES_128_GCM_SHA256", tls12, tls12},
    {"TLS_RSA_WITH_AES_256_GCM_SHA384", "TLS_RSA_WITH_AES_256_GCM_SHA384", tls12, tls12},
};

} // namespace

bool isWithdrawnCipherSpec(std::string_view name) {
    constexpr std::string_view withdrawn =
        "AES_SHA_US DES_SHA_EXPORT DES_SHA_EXPORT1024 FIPS_WITH_3DES_EDE_CBC_SHA FIPS_WITH_DES_CBC_SHA NULL_MD5 "
        "NULL_SHA "
        "RC2_MD5_EXPORT RC4_56_SHA_EXPORT1024 RC4_MD5_EXPORT RC4_MD5_US RC4_SHA_US TRIPLE_DES_SHA_US "
        "ECDHE_ECDSA_3DES_EDE_CBC_SHA256 ECDHE_ECDSA_NULL_SHA256 ECDHE_ECDSA_RC4_128_SHA256 "
        "ECDHE_RSA_3DES_EDE_CBC_SHA256 ECDHE_RSA_NULL_SHA256 ECDHE_RSA_RC4_128_SHA256 TLS_AES_128_CCM_SHA256 "
        "TLS_AES_128_CCM_8_SHA256 TLS_RSA_WITH_3DES_EDE_CBC_SHA TLS_RSA_WITH_AES_128_CBC_SHA "
        "TLS_RSA_WITH_AES_256_CBC_SHA TLS_RSA_WITH_DES_CBC_SHA TLS_RSA_WITH_NULL_SHA256 TLS_RSA_WITH_RC4_128_SHA256";
    return std::ranges::count(api::split(withdrawn, " "), api::upperCased(name)) > 0;
}

const CipherSpec& cipherSpecNamed(std::string_view name) {
    std::string wanted = api::upperCased(name);
    if (wanted.starts_with("SSL_")) {
        wanted.replace(0, 3, "TLS");
    }
    for (const CipherSpec& spec : cipherSpecs) {
        if (wanted == spec.name || wanted == spec.javaName) {
            return spec;
        }
    }
    throw std::invalid_argument(
        fmt::format("'{}' is not a cipher of TLS 1.2 or 1.3 that Orchard has; ANY_TLS12_OR_HIGHER takes all", name));
}

} // namespace orchard::wire
