#include "multicast/seal.hpp"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <sys/random.h>

namespace orchard::multicast {
namespace {

/// The last byte is the version.
constexpr std::string_view magic = "ORM\x01", signedMagic = "ORM\x02";
constexpr std::size_t envelopeSize = 36;
constexpr int tagSize = 16;
static_assert(envelopeSize + tagSize == sealOverhead);
constexpr std::size_t mostSenders = 1024;

void require(bool succeeded) {
    if (!succeeded) {
        throw std::runtime_error("the system cannot do the cryptography that multicast needs");
    }
}

void requireSigning(bool succeeded) {
    if (!succeeded) {
        throw std::runtime_error("the system cannot do Ed25519, which multicast needs where authority is in force");
    }
}

unsigned char* octets(char* bytes) {
    return reinterpret_cast<unsigned char*>(bytes);
}

const unsigned char* octets(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

void append(std::string& out, std::initializer_list<std::uint64_t> numbers) {
    wire::Writer writer(out, byteOrder);
    for (const std::uint64_t number : numbers) {
        writer.integer(number, byteOrder);
    }
}

} // namespace

class Cipher {
public:
    Cipher(std::string_view zoneKey, const SenderId& sender, bool encrypts) : encrypts_(encrypts) {
        std::string purpose = "sender";
        append(purpose, {sender.high, sender.low});
        std::string key = deriveKey(zoneKey, purpose);
        require(context_ && EVP_CipherInit_ex(context_.get(), EVP_aes_256_gcm(), nullptr, octets(key.data()), nullptr,
                                              encrypts ? 1 : 0) == 1);
    }

    /// Encrypts or decrypts a whole datagram in place, and writes or checks its tag.
    bool apply(char* datagram, std::size_t size) {
        unsigned char* const body = octets(datagram) + envelopeSize;
        const auto length = static_cast<int>(size - sealOverhead);
        unsigned char* const tag = body + length;
        const unsigned char* const nonce = body - 12; // The end of the sender's id, and the count.
        EVP_CIPHER_CTX* const context = context_.get();
        int done = 0;
        return EVP_CipherInit_ex(context, nullptr, nullptr, nullptr, nonce, -1) == 1 &&
               EVP_CipherUpdate(context, nullptr, &done, octets(datagram), envelopeSize) == 1 &&
               EVP_CipherUpdate(context, body, &done, body, length) == 1 &&
               (encrypts_ || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, tagSize, tag) == 1) &&
               EVP_CipherFinal_ex(context, tag, &done) == 1 &&
               (!encrypts_ || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, tagSize, tag) == 1);
    }

private:
    bool encrypts_;
    std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
};

/// One half of an Ed25519 pair, from its 32 bytes.
class SignatureKey {
public:
    SignatureKey(std::string_view key, bool signs) {
        const auto make = signs ? EVP_PKEY_new_raw_private_key : EVP_PKEY_new_raw_public_key;
        key_.reset(make(EVP_PKEY_ED25519, nullptr, octets(key), key.size()));
        requireSigning(key_ && context_);
    }

    std::string verifyingKey() const {
        std::string key(32, '\0');
        std::size_t size = key.size();
        requireSigning(EVP_PKEY_get_raw_public_key(key_.get(), octets(key.data()), &size) == 1);
        return key;
    }

    /// Appends the signature of all that is there.
    void sign(std::string& bytes) {
        std::array<unsigned char, signatureSize> signature{};
        std::size_t size = signature.size();
        requireSigning(EVP_MD_CTX_reset(context_.get()) == 1 &&
                       EVP_DigestSignInit(context_.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
                       EVP_DigestSign(context_.get(), signature.data(), &size, octets(bytes), bytes.size()) == 1);
        bytes.append(signature.begin(), signature.end());
    }

    /// Whether they end in a signature of the rest.
    bool verifies(std::string_view bytes) {
        if (bytes.size() < signatureSize) {
            return false;
        }
        const std::size_t length = bytes.size() - signatureSize;
        requireSigning(EVP_MD_CTX_reset(context_.get()) == 1 &&
                       EVP_DigestVerifyInit(context_.get(), nullptr, nullptr, nullptr, key_.get()) == 1);
        if (EVP_DigestVerify(context_.get(), octets(bytes) + length, signatureSize, octets(bytes), length) == 1) {
            return true;
        }
        ERR_clear_error(); // TLS on this thread would otherwise report OpenSSL's queued error.
        return false;
    }

private:
    std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key_{nullptr, EVP_PKEY_free};
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

std::uint64_t randomNumber() {
    std::uint64_t number = 0;
    require(getentropy(&number, sizeof number) == 0);
    return number;
}

std::string deriveKey(std::string_view secret, std::string_view purpose) {
    // Every use of OpenSSL here starts with a key. Threads may still run while the program exits.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    std::string key(32, '\0');
    require(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), octets(purpose), purpose.size(),
                 octets(key.data()), nullptr) != nullptr);
    return key;
}

std::string verifyingKeyOf(std::string_view signingKey) {
    return SignatureKey(signingKey, /*signs=*/true).verifyingKey();
}

std::uint64_t idOfKey(std::string_view key) {
    return wire::Reader(deriveKey(key, "id"), byteOrder).integer<std::uint64_t>(byteOrder);
}

std::optional<std::uint64_t> claimedKey(std::string_view bytes) {
    if (bytes.size() <= sealOverhead || !(bytes.starts_with(magic) || bytes.starts_with(signedMagic))) {
        return std::nullopt;
    }
    return wire::Reader(bytes.substr(magic.size()), byteOrder).integer<std::uint64_t>(byteOrder);
}

Sealer::Sealer(std::string_view key, std::string_view signingKey)
    : keyId_(idOfKey(key)), id_{randomNumber(), randomNumber()}, cipher_(std::make_unique<Cipher>(key, id_, true)),
      signer_(signingKey.empty() ? nullptr : std::make_unique<SignatureKey>(signingKey, /*signs=*/true)) {}

Sealer::~Sealer() = default;

std::string_view Sealer::seal(const Datagram& datagram) {
    sealed_ = signer_ ? signedMagic : magic;
    append(sealed_, {keyId_, id_.high, id_.low, ++count_});
    encode(datagram, sealed_);
    if (signer_) {
        signer_->sign(sealed_);
    }
    sealed_.append(tagSize, '\0');
    require(cipher_->apply(sealed_.data(), sealed_.size()));
    return sealed_;
}

Opener::Opener(std::string key, std::string_view verifyingKey)
    : key_(std::move(key)),
      verifier_(verifyingKey.empty() ? nullptr : std::make_unique<SignatureKey>(verifyingKey, /*signs=*/false)) {}

Opener::~Opener() = default;

/// The tag comes first, so that a stranger's datagram costs little.
bool Opener::authenticate(Cipher& cipher, char* bytes, std::size_t size) {
    return cipher.apply(bytes, size) && (!verifier_ || verifier_->verifies({bytes, size - tagSize}));
}

std::optional<Opener::Opened> Opener::open(char* bytes, std::size_t size) {
    const std::size_t overhead = sealOverhead + (verifier_ ? signatureSize : 0);
    if (size <= overhead || !std::string_view(bytes, size).starts_with(verifier_ ? signedMagic : magic)) {
        return std::nullopt;
    }
    wire::Reader envelope({bytes, envelopeSize}, byteOrder);
    envelope.bytes(magic.size() + sizeof(std::uint64_t));
    const auto number = [&envelope] { return envelope.integer<std::uint64_t>(byteOrder); };
    const SenderId id{number(), number()};
    const std::uint64_t count = number();

    auto found = senders_.find(id);
    if (found == senders_.end()) {
        // A sender is remembered only once it is authenticated.
        auto cipher = std::make_unique<Cipher>(key_, id, false);
        if (!authenticate(*cipher, bytes, size)) {
            return std::nullopt;
        }
        if (senders_.size() >= mostSenders) {
            senders_.erase(
                std::ranges::min_element(senders_, {}, [](const auto& each) { return each.second.lastUse; }));
        }
        found = senders_.emplace(id, Sender{std::move(cipher)}).first;
    } else {
        const Sender& known = found->second;
        const std::uint64_t behind = known.highest - count;
        const bool isNew = count > known.highest || (behind < 64 && ((known.seen >> behind) & 1) == 0);
        if (!isNew || !authenticate(*known.cipher, bytes, size)) {
            return std::nullopt;
        }
    }
    Sender& sender = found->second;
    if (count > sender.highest) {
        sender.seen = count - sender.highest < 64 ? sender.seen << (count - sender.highest) : 0;
        sender.highest = count;
    }
    sender.seen |= std::uint64_t{1} << (sender.highest - count);
    sender.lastUse = ++uses_;
    const std::optional<Datagram> datagram = parse({bytes + envelopeSize, size - overhead});
    return datagram ? std::optional(Opened{id, *datagram}) : std::nullopt;
}

} // namespace orchard::multicast
