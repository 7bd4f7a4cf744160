import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.FileDeploymentManager;
import org.apache.activemq.artemis.core.config.impl.FileConfiguration;
import org.apache.activemq.artemis.core.postoffice.Binding;
import org.apache.activemq.artemis.core.postoffice.QueueBinding;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.core.settings.impl.PageFullMessagePolicy;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/**
 * Runs Artemis from a broker.xml, with its data in the working folder. It prints "control PORT", and on that loopback
 * port takes one command for each connection, which it answers with one line.
 */
public final class Server implements ActiveMQSecurityManager {
    private final Path file;
    private ActiveMQServer artemis;
    private int numbersGiven;
    /** The only user and password that are let in, or empty for anyone. */
    private volatile List<String> login = List.of();
    /** Whether users have the permission manage. */
    private volatile boolean mayManage = true;

    private Server(Path file) {
        this.file = file;
    }

    public static void main(String[] arguments) throws Exception {
        if (System.getProperty("self") == null) {
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                System.setProperty("self", "127.0.0.1:" + free.getLocalPort());
            }
        }
        Server server = new Server(Path.of(arguments[0]));
        server.start();
        try (ServerSocket control = new ServerSocket(0, 16, InetAddress.getLoopbackAddress())) {
            System.out.println("control " + control.getLocalPort());
            while (true) {
                try (Socket caller = control.accept()) {
                    var input = new BufferedReader(new InputStreamReader(caller.getInputStream(), UTF_8));
                    String answer;
                    try {
                        answer = "ok " + server.obey(input.readLine().split(" ", 3));
                    } catch (Exception failure) {
                        answer = failure.toString();
                    }
                    caller.getOutputStream().write((answer + "\n").getBytes(UTF_8));
                }
            }
        }
    }

    private void start() throws Exception {
        FileConfiguration configuration = new FileConfiguration();
        new FileDeploymentManager(file.toUri().toString()).addDeployable(configuration).readConfiguration();
        // These suit a small, shared machine, and change nothing that a client sees.
        configuration.setJournalType(JournalType.NIO).setJournalFileSize(1 << 20).setMaxDiskUsage(-1);
        configuration.setJMXManagementEnabled(false).setAuthenticationCacheSize(0).setAuthorizationCacheSize(0);
        artemis = ActiveMQServers.newActiveMQServer(configuration, null, this);
        artemis.start();
    }

    private Object obey(String[] words) throws Exception {
        switch (words[0]) {
            case "address" -> {
                return System.getProperty("self");
            }
            case "number" -> {
                return ++numbersGiven;
            }
            case "queue" -> artemis.createQueue(QueueConfiguration.of(words[1]).setRoutingType(RoutingType.ANYCAST));
            case "delete" -> artemis.destroyQueue(SimpleString.of(words[1]), null, false, true, false);
            case "limit" -> limit(words[1], AddressFullMessagePolicy.valueOf(words[2]));
            case "login" -> login = List.of(words).subList(1, words.length);
            case "manage" -> mayManage = Boolean.parseBoolean(words[1]);
            case "accept" -> artemis.getRemotingService().createAcceptor(words[1], words[2]).start();
            case "restart" -> restart();
            case "replicating" -> {
                return artemis.isReplicaSync();
            }
            case "consumers" -> {
                return consumers(words[1]);
            }
            case "delivering" -> {
                return artemis.locateQueue(words[1]).getDeliveringCount();
            }
            default -> throw new IllegalArgumentException("no such command: " + words[0]);
        }
        return "";
    }

    /** Breaks the connections first, so that their transactions are rolled back while the journal is still open. */
    private void restart() throws Exception {
        artemis.getRemotingService().pauseAcceptors();
        artemis.getRemotingService().getConnections().forEach(open -> open.fail(new ActiveMQException("restart")));
        while (!artemis.getSessions().isEmpty()) {
            Thread.sleep(5);
        }
        artemis.stop();
        start();
    }

    /** One message fills the address's memory, and one more its pages. */
    private void limit(String address, AddressFullMessagePolicy policy) {
        artemis.getAddressSettingsRepository().addMatch(address, new AddressSettings()
            .setAddressFullMessagePolicy(policy).setMaxSizeBytes(1)
            .setPageLimitMessages(1L).setPageFullMessagePolicy(PageFullMessagePolicy.FAIL));
    }

    /** Those of an address that this server knows of, on other members of its cluster too. */
    private int consumers(String address) throws Exception {
        int count = 0;
        for (Binding binding : artemis.getPostOffice().getDirectBindings(SimpleString.of(address))) {
            count += ((QueueBinding) binding).consumerCount();
        }
        return count;
    }

    @Override
    public boolean validateUser(String user, String password) {
        List<String> wanted = login;
        return wanted.isEmpty() || wanted.get(0).equals(user) && wanted.get(1).equals(password);
    }

    @Override
    public boolean validateUserAndRole(String user, String password, Set<Role> roles, CheckType type) {
        return mayManage || type != CheckType.MANAGE;
    }
}
