#pragma once

#include <orchard/jms.hpp>

#include <QByteArrayList>
#include <QtEndian>

/// Messages as programs other than JMS put them.
namespace foreign {

inline QByteArray word(qsizetype number) {
    QByteArray bytes(4, '\0');
    qToBigEndian(static_cast<qint32>(number), bytes.data());
    return bytes;
}

/// `format` and `ccsid` describe what follows.
inline QByteArray rfh2(const QByteArrayList& folders, const QByteArray& format = "MQSTR", int ccsid = 1208,
                       int folderCcsid = 1208, const QByteArray& eyeCatcher = "RFH ") {
    QByteArray content;
    for (const QByteArray& folder : folders) {
        const QByteArray padded = folder.leftJustified((folder.size() + 3) / 4 * 4);
        content += word(padded.size()) + padded;
    }
    return eyeCatcher + word(2) + word(36 + content.size()) + word(273) + word(ccsid) + format.leftJustified(8) +
           word(0) + word(folderCcsid) + content;
}

/// Sent with TARGCLIENT(MQ), it has this data and nothing else.
inline orchard::jms::BytesMessage message(const QByteArray& data, const std::string& format = "MQHRF2",
                                          int ccsid = 1208) {
    orchard::jms::BytesMessage made{orchard::jms::ByteView{data.data(), static_cast<std::size_t>(data.size())}};
    made.setStringProperty("JMS_IBM_Format", format);
    made.setIntProperty("JMS_IBM_Character_Set", ccsid);
    return made;
}

} // namespace foreign
