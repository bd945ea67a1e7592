package io.fencegate.storage.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.explore.Port;
import io.fencegate.storage.explore.Port.Call;
import io.fencegate.storage.explore.Port.Effect;
import io.fencegate.testing.Scratch;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sends each call through a {@link Port} to a NameNode that is an immutable value. Tests override methods to weaken it. */
public class FakeHdfs implements Hdfs {
    record Inode(long id, boolean folder, String content, String metadata, short permission) {
        Inode(long id, boolean folder, String content, String metadata) {
            this(id, folder, content, metadata, (short) 0);
        }

        Node named(String path) {
            return new Node(
                    path.substring(path.lastIndexOf('/') + 1),
                    id,
                    folder,
                    content.length(),
                    Instant.EPOCH,
                    new Access(permission, "", "", false, false),
                    null);
        }
    }

    public record Tree(Map<String, Inode> inodes, Map<String, String> deletedBy) {
        static final Tree EMPTY = new Tree(Map.of(), Map.of());

        Tree changed(Consumer<Map<String, Inode>> change, String operation) {
            Map<String, Inode> next = new HashMap<>(inodes);
            change.accept(next);
            Map<String, String> deleted = new HashMap<>(deletedBy);
            inodes.keySet().stream()
                    .filter(path -> !path.startsWith(FilePath.RESERVED) && !next.containsKey(path))
                    .forEach(path -> deleted.put(path, operation));
            return new Tree(Map.copyOf(next), deleted.equals(deletedBy) ? deletedBy : Map.copyOf(deleted));
        }

        boolean hasParentOf(String path) {
            return !path.contains("/")
                    || (inodes.containsKey(parent(path))
                            && inodes.get(parent(path)).folder());
        }

        Optional<String> pathOf(long id) {
            return inodes.keySet().stream()
                    .filter(path -> inodes.get(path).id() == id)
                    .findFirst();
        }

        List<Node> children(String folder) {
            return inodes.keySet().stream()
                    .filter(path -> parent(path).equals(folder))
                    .sorted()
                    .map(this::node)
                    .toList();
        }

        List<String> below(String folder) {
            return inodes.keySet().stream()
                    .filter(path -> path.startsWith(folder + "/"))
                    .sorted()
                    .toList();
        }

        Node node(String path) {
            return inodes.get(path).named(path);
        }
    }

    private final Port<Tree> port;
    private final Supplier<String> ids;

    FakeHdfs(Port<Tree> port, Supplier<String> ids) {
        this.port = port;
        this.ids = ids;
    }

    private static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    private static boolean within(String path, String top) {
        return path.equals(top) || path.startsWith(top + "/");
    }

    private static long id(String seed) {
        return Long.parseLong(Secrets.sha256Hex(seed).substring(0, 15), 16);
    }

    /** Whether an authorizer lets the gateway write into this folder, whatever its mode. The gateway can set no quota. */
    boolean overridesMode(String folder) {
        return false;
    }

    private boolean isClosed(Tree tree, String folder) {
        Inode inode = tree.inodes().get(folder);
        return inode != null && inode.permission() == SEALED && !overridesMode(folder);
    }

    /** The NameNode denies a change that gives a closed folder a child, or takes or replaces one. */
    private Effect<Tree> unlessDenied(Tree before, Tree after) {
        boolean denied = before.inodes().keySet().stream()
                .filter(folder -> isClosed(before, folder) && isClosed(after, folder))
                .anyMatch(folder -> !before.below(folder).equals(after.below(folder)));
        return denied ? new Effect<>(before, Port.DENIED) : new Effect<>(after, true);
    }

    /** Applies the change if the tree allows it. {@code otherwise} is the reply if it does not. */
    private boolean change(
            String name, Predicate<Tree> allowed, Consumer<Map<String, Inode>> change, Object otherwise) {
        String operation = port.operation();
        return (Boolean) port.send(new Call<>(
                name,
                true,
                true,
                tree -> allowed.test(tree)
                        ? unlessDenied(tree, tree.changed(change, operation))
                        : new Effect<>(tree, otherwise),
                null));
    }

    @Override
    public Optional<Node> status(String path) {
        if (path.isEmpty()) {
            return Optional.of(
                    new Node("", 0, true, 0, Instant.EPOCH, new Access((short) 0, "", "", false, false), null));
        }
        return port.read(
                "gets a status",
                tree -> Optional.of(path).filter(tree.inodes()::containsKey).map(tree::node));
    }

    @Override
    public Optional<List<Node>> list(String folder) {
        if (folder.endsWith("/" + FilePath.RESERVED + "/")) {
            // Whether a folder is a storage root of its own, which none is here.
            return Optional.empty();
        }
        return port.read(
                "lists",
                tree -> Optional.of(folder).filter(tree.inodes()::containsKey).map(tree::children));
    }

    @Override
    public Page children(String folder, String after) {
        return new Page(list(folder).orElse(List.of()), false);
    }

    @Override
    public boolean mkdirs(String folder) {
        List<String> chain = Stream.iterate(folder, path -> !path.isEmpty(), FakeHdfs::parent)
                .toList();
        return change(
                "makes folders",
                tree -> chain.stream().map(tree.inodes()::get).allMatch(inode -> inode == null || inode.folder()),
                inodes -> chain.forEach(path -> inodes.putIfAbsent(path, new Inode(0, true, "", null))),
                false);
    }

    @Override
    public boolean rename(String source, String target, boolean overwrite) {
        Predicate<Tree> allowed = tree -> {
            Inode from = tree.inodes().get(source);
            Inode to = tree.inodes().get(target);
            return from != null
                    && tree.hasParentOf(target)
                    && !within(target, source)
                    && (to == null
                            || (overwrite
                                    && to.folder() == from.folder()
                                    && tree.children(target).isEmpty()));
        };
        return change(
                "renames " + source.substring(source.lastIndexOf('/') + 1),
                allowed,
                inodes -> {
                    for (String path : List.copyOf(inodes.keySet())) {
                        if (within(path, source)) {
                            inodes.put(target + path.substring(source.length()), inodes.remove(path));
                        }
                    }
                },
                false);
    }

    @Override
    public Protections protections(String path, Node node) {
        return null;
    }

    @Override
    public void create(String path, byte[] content) {
        create(path, new ByteArrayInputStream(content), null, null);
    }

    @Override
    public Node create(String path, InputStream content, Protections protections, Function<Node, String> describe) {
        long id = id(ids.get());
        String text = new String(Scratch.unchecked(content::readAllBytes), UTF_8);
        String metadata = describe.apply(new Inode(id, false, text, null).named(path));
        change(
                "creates",
                tree -> tree.hasParentOf(path) && !tree.inodes().containsKey(path),
                inodes -> inodes.put(path, new Inode(id, false, "", null)),
                Port.FAILURE);
        // An open file is written by its id, wherever it has been moved to.
        change(
                "writes and closes",
                tree -> tree.pathOf(id).isPresent(),
                inodes -> inodes.replaceAll(
                        (any, inode) -> inode.id() == id ? new Inode(id, false, text, metadata) : inode),
                Port.FAILURE);
        return new Inode(id, false, text, metadata).named(path);
    }

    @Override
    public Optional<String> metadata(String path) {
        return port.read(
                "gets metadata",
                tree -> Optional.ofNullable(tree.inodes().get(path)).map(Inode::metadata));
    }

    @Override
    public Optional<InputStream> open(String path, Node file, long offset) {
        return port.read(
                        "opens",
                        tree -> Optional.ofNullable(tree.inodes().get(path))
                                .filter(inode -> inode.id() == file.id())
                                .map(Inode::content))
                .map(text -> new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    @Override
    public void delete(String path) {
        change("deletes", tree -> true, inodes -> inodes.keySet().removeIf(other -> within(other, path)), false);
    }

    @Override
    public void deleteIfEmpty(String folder) {
        change("deletes if empty", tree -> tree.children(folder).isEmpty(), inodes -> inodes.remove(folder), false);
    }

    @Override
    public void label(String folder, String metadata) {
        change(
                "labels",
                tree -> true,
                inodes -> inodes.computeIfPresent(folder, (same, inode) -> new Inode(inode.id(), true, "", metadata)),
                false);
    }

    @Override
    public void seal(String folder) {
        setPermission(folder, SEALED);
    }

    @Override
    public boolean isClosed(String folder) {
        return port.read("asks whether it is closed", tree -> isClosed(tree, folder));
    }

    @Override
    public void setPermission(String folder, short permission) {
        change(
                "sets a mode",
                tree -> true,
                inodes -> inodes.computeIfPresent(
                        folder,
                        (same, inode) ->
                                new Inode(inode.id(), inode.folder(), inode.content(), inode.metadata(), permission)),
                false);
    }

    @Override
    public void close() {}
}
