import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** IBM's client beside Orchard's, with every two settings combined and each client in each role. */
class PairwiseTest extends Fixture {
    private static final String ANCHOR = "Price/Fruit/";
    private static final String NAME = "audit";
    private static final String LAST = "last";
    private static final List<String> TOPICS = List.of("Apples/Red", "Apples/Green", "Apples/Red/Small", "Pears/Red");

    enum Side {
        JAVA, CPP;

        Side other() {
            return this == JAVA ? CPP : JAVA;
        }
    }

    enum Anchor { NONE, FACTORY, TOPIC }

    /** What a subscriber asks for, and how many of TOPICS, from the first, that takes in. */
    enum Wildcards {
        NONE("Apples/Red", 1), LEVELS("Apples/+", 2), CHARACTERS_BY_FACTORY("App*", 3), CHARACTERS_BY_TOPIC("App*", 3);

        final String pattern;
        final int matches;

        Wildcards(String pattern, int matches) {
            this.pattern = pattern;
            this.matches = matches;
        }
    }

    /** The side that is not `first` joins it. */
    record Row(Anchor anchor, boolean cloned, Client.Sharing sharing, boolean selector, boolean noLocal,
               Wildcards wildcards, boolean prefix, boolean readAhead, Side publisher, Side first) {
        static Row of(List<Object> values) {
            return new Row((Anchor) values.get(0), (boolean) values.get(1), (Client.Sharing) values.get(2),
                           (boolean) values.get(3), (boolean) values.get(4), (Wildcards) values.get(5),
                           (boolean) values.get(6), (boolean) values.get(7), (Side) values.get(8),
                           (Side) values.get(9));
        }

        /** JMS has no noLocal for a shared subscription. */
        boolean isPossible() {
            return !noLocal || sharing == Client.Sharing.NONE;
        }
    }

    private static final List<Boolean> EITHER = List.of(false, true);
    private static final List<Row> ROWS =
        Pairwise.cover(List.of(List.of(Anchor.values()), EITHER, List.of(Client.Sharing.values()), EITHER, EITHER,
                               List.of(Wildcards.values()), EITHER, EITHER, List.of(Side.values()),
                               List.of(Side.values())),
                       values -> Row.of(values).isPossible())
            .stream().map(Row::of).toList();

    static List<Row> rows() {
        return ROWS;
    }

    @Override
    Broker newBroker() throws Exception {
        return new Broker(folder, OBJECTS + "DEFINE TOPIC(FRUIT) TOPICSTR('Price/Fruit')", Map.of());
    }

    @ParameterizedTest
    @MethodSource("rows")
    void bothHaveOneSubscription(Row row) throws Exception {
        Client publisher = client(row, row.publisher(), false);
        Client first = client(row, row.first(), true);
        Client joiner = client(row, row.first().other(), true);

        subscribe(row, row.first(), first);
        List<String> made = subscriptions("SUBID");
        assertEquals(List.of((row.anchor() == Anchor.NONE ? "" : ANCHOR) + row.wildcards().pattern),
                     subscriptions("TOPICSTR"));
        expectAlone(row, row.first(), first, joiner, publisher);

        if (row.cloned() || row.sharing() != Client.Sharing.NONE) {
            subscribe(row, row.first().other(), joiner);
            assertEquals(made, subscriptions("SUBID"));
            expectOnceBetween(publishAll(row, publisher), first, joiner);
            first.leave();
        } else {
            expectReason(2429, () -> subscribe(row, row.first().other(), joiner));
            first.leave();
            List<String> backlog = publishAll(row, publisher);
            subscribe(row, row.first().other(), joiner);
            assertEquals(backlog, takeToLast(joiner));
        }
        expectAlone(row, row.first().other(), joiner, first, publisher);
        assertEquals(made, subscriptions("SUBID"));

        joiner.leave();
        if (row.sharing() != Client.Sharing.NON_DURABLE) {
            assertEquals(made, subscriptions("SUBID"));
            joiner.unsubscribe(NAME);
        }
        assertEquals(List.of(), subscriptions("SUBID"));
    }

    @ParameterizedTest
    @MethodSource("rows")
    void eachAnswersTheOther(Row row) throws Exception {
        Map<Side, Client> clients =
            Map.of(Side.JAVA, client(row, Side.JAVA, true), Side.CPP, client(row, Side.CPP, true));
        String temporary = (row.anchor() == Anchor.FACTORY ? ANCHOR : "") + "TEMP/" + (row.prefix() ? "replies/" : "");
        for (Side side : Side.values()) {
            Client requester = clients.get(side);
            Client replier = clients.get(side.other());
            requester.ask(null);
            String inbox = String.join(" ", subscriptions("TOPICSTR"));
            assertTrue(inbox.matches(temporary + "\\p{XDigit}+"), side + " listens to " + inbox);
            expectAnswer(requester, replier);

            // A Java replier would ignore the reply topic's own anchor, so the requester gives the whole string.
            requester.ask(new Client.Topic((row.anchor() == Anchor.TOPIC ? ANCHOR : "") + "Replies", Map.of()));
            expectAnswer(requester, replier);
        }
    }

    @Test
    void onlyOrchardsClientObeysATopicsOwnAnchor() throws Exception {
        Client.Topic apples = new Client.Topic("Apples", Map.of("BROKERPUBQ", "FRUIT"));
        closeLater(new JavaClient(broker.port(), Map.of())).ask(apples);
        assertEquals(List.of("Apples"), subscriptions("TOPICSTR"));
        closeLater(new CppClient(broker.port(), Map.of())).ask(apples);
        assertEquals(List.of("Apples", ANCHOR + "Apples"), subscriptions("TOPICSTR"));
    }

    private Client client(Row row, Side side, boolean withClientId) throws Exception {
        Map<String, String> settings = new HashMap<>();
        setIf(withClientId, settings, "CLIENTID", "pricing");
        setIf(row.anchor() == Anchor.FACTORY, settings, "BROKERPUBQ", "FRUIT");
        setIf(row.cloned(), settings, "CLONESUP", "ENABLED");
        setIf(row.wildcards() == Wildcards.CHARACTERS_BY_FACTORY, settings, "WILDCARDFORMAT", "CHAR_ONLY");
        setIf(row.prefix(), settings, "TEMPTOPICPREFIX", "replies");
        int port = broker.port();
        return closeLater(side == Side.JAVA ? new JavaClient(port, settings) : new CppClient(port, settings));
    }

    /** IBM's client ignores a topic's own BROKERPUBQ, so it meets Orchard's there only by giving the whole string. */
    private static Client.Topic topic(Row row, Side side, String name) {
        Map<String, String> settings = new HashMap<>();
        setIf(row.anchor() == Anchor.TOPIC, settings, "BROKERPUBQ", "FRUIT");
        setIf(row.wildcards() == Wildcards.CHARACTERS_BY_TOPIC, settings, "WILDCARDFORMAT", "CHAR_ONLY");
        setIf(row.readAhead(), settings, "READAHEADALLOWED", "YES");
        return new Client.Topic((row.anchor() == Anchor.TOPIC && side == Side.JAVA ? ANCHOR : "") + name, settings);
    }

    private static void setIf(boolean wanted, Map<String, String> settings, String name, String value) {
        if (wanted) {
            settings.put(name, value);
        }
    }

    private static void subscribe(Row row, Side side, Client client) throws Exception {
        String selector = row.selector() ? "ripe = TRUE" : "";
        client.subscribe(topic(row, side, row.wildcards().pattern),
                         new Client.Subscription(NAME, row.sharing(), selector, row.noLocal()));
    }

    /** IBM's client reads ahead only what is not persistent. */
    private static void publish(Row row, Side side, Client client, String topic, String text, boolean ripe)
        throws Exception {
        client.publish(topic(row, side, topic), text, ripe, !row.readAhead());
    }

    /** Publishes on every topic, and returns what the subscription must get of that. */
    private static List<String> publishAll(Row row, Client publisher) throws Exception {
        List<String> expected = new ArrayList<>();
        for (String topic : TOPICS) {
            for (boolean ripe : EITHER) {
                String text = topic + (ripe ? " ripe" : " unripe");
                publish(row, row.publisher(), publisher, topic, text, ripe);
                if (TOPICS.indexOf(topic) < row.wildcards().matches && (ripe || !row.selector())) {
                    expected.add(text);
                }
            }
        }
        publish(row, row.publisher(), publisher, TOPICS.get(0), LAST, true);
        expected.add(LAST);
        return expected;
    }

    private static List<String> takeToLast(Client client) throws Exception {
        List<String> texts = new ArrayList<>();
        while (!texts.contains(LAST)) {
            String text = client.receive(PATIENCE);
            assertNotNull(text, "nothing came after " + texts);
            texts.add(text);
        }
        return texts;
    }

    /** noLocal also leaves out what `idle` publishes, which has the same client id. */
    private static void expectAlone(Row row, Side side, Client subscriber, Client idle, Client publisher)
        throws Exception {
        publish(row, side, subscriber, TOPICS.get(0), "local", true);
        publish(row, side.other(), idle, TOPICS.get(0), "clone's", true);
        List<String> expected = new ArrayList<>(row.noLocal() ? List.of() : List.of("local", "clone's"));
        expected.addAll(publishAll(row, publisher));
        assertEquals(expected, takeToLast(subscriber), side + " alone");
    }

    private static void expectOnceBetween(List<String> expected, Client... clones) throws Exception {
        List<String> texts = new ArrayList<>();
        await(() -> {
            for (Client clone : clones) {
                String text = clone.receive(1);
                if (text != null) {
                    texts.add(text);
                }
            }
            return texts.size() >= expected.size();
        });
        assertEquals(expected.stream().sorted().toList(), texts.stream().sorted().toList());
        for (Client clone : clones) {
            assertNull(clone.receive(GLANCE));
        }
    }

    private static void expectAnswer(Client requester, Client replier) throws Exception {
        replier.answer();
        assertEquals("pong", requester.receive(PATIENCE));
        requester.leave();
    }

    /** One attribute of each subscription that a client made, sorted. */
    private List<String> subscriptions(String attribute) throws Exception {
        // Asking for clients' subscriptions only would be an error when there is none.
        String shown = Stream.of(broker.mqsc("DISPLAY SUB(*) TOPICSTR").split("AMQ\\d+I"))
            .filter(entry -> !entry.contains("SUB(SYSTEM.")).collect(Collectors.joining());
        return Pattern.compile("\\b" + attribute + "\\(([^)]*)\\)").matcher(shown).results()
            .map(match -> match.group(1)).sorted().toList();
    }
}
