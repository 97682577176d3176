package dev.paddock.ops;

import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.IndexOps.Combine;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;

/** Operators on graphs: pooling by segment, passing messages, and sampling and renumbering neighbours. */
final class GeometricLowerings {
    /** Numbers for nodes in the order in which they first appear: the node of each number, and the number of each entry. */
    private record Numbering(Value nodes, Value numbers) {
        static Numbering of(Value entries) {
            Value order = ascending(entries);
            Value sorted = entries.gather(0, order);
            Value firstPlaces = order.gather(0, sorted.apply(new SortOps.SearchSorted(false), entries));
            Value isNew = firstPlaces.eq(entries.builder().iota(entries.size(0)));
            return new Numbering(
                    entries.gather(0, isNew.apply(new IndexOps.NonZero())),
                    before(isNew.cast(DType.INT64)).gather(0, firstPlaces));
        }
    }

    /** Edges that lead to some nodes: their places in the graph's lists, and how many each node has. */
    private record Edges(Value places, Value counts) {}

    private GeometricLowerings() {}

    static void register(Lowerings table) {
        table.add("segment_pool x segment_ids", GeometricLowerings::segmentPool).legacy();
        table.add("send_u_recv x src_index dst_index out_size", op -> receive(op, rows(op, "x", "src_index")))
                .legacy("graph_send_recv reduce_op=pool_type");
        table.add("send_ue_recv x y src_index dst_index out_size", op -> receive(op, message(op, op.input("y"))))
                .legacy("graph_send_ue_recv");
        table.add("send_uv x y src_index dst_index", op -> message(op, rows(op, "y", "dst_index")))
                .legacy("graph_send_uv");
        table.addMany(
                        "reindex_graph x neighbors count hashtable_value hashtable_index -> reindex_src reindex_dst out_nodes",
                        GeometricLowerings::reindex)
                .legacy("graph_reindex");
        table.addMany(
                        "graph_sample_neighbors row colptr x eids perm_buffer -> out out_count out_eids",
                        op -> sampleNeighbours(op, "x"))
                .legacy();
        table.addMany(
                        "weighted_sample_neighbors row colptr edge_weight input_nodes eids -> out out_count out_eids",
                        op -> sampleNeighbours(op, "input_nodes"))
                .legacy("weighted_sample_neighbors out=out_neighbors");
        table.addMany(
                        "graph_khop_sampler row colptr x eids -> out_src out_dst sample_index reindex_x out_eids",
                        GeometricLowerings::sampleHops)
                .legacy();
    }

    private static Value index(OpContext op, String name) {
        Domain.INDEX.check(op.input(name).type(), "the index");
        Value index = op.input(name).flatten().cast(DType.INT64);
        index.ge(0).require("an index is negative");
        return index;
    }

    private static Value rows(OpContext op, String name, String indexName) {
        return Indices.gather(op.input(name), 0, index(op, indexName));
    }

    /** Reduces the rows that share a target. A target without any gets zeros. */
    private static Value pool(Value rows, Value targets, Value count, String reduction) {
        Value zeros = rows.literal(0).broadcast(count, rows.sizes(1, rows.rank()));
        if (reduction.equals("MAX") || reduction.equals("MIN")) {
            return Indices.scatter(
                    Indices.scatter(zeros, 0, targets, rows, Combine.REPLACE),
                    0,
                    targets,
                    rows,
                    Combine.valueOf(reduction));
        }
        Value sums = Indices.scatter(zeros, 0, targets, rows, Combine.ADD);
        if (reduction.equals("SUM")) {
            return sums;
        }
        Value sizes = pool(targets.literal(1).broadcast(targets.shape()), targets, count, "SUM");
        return sums.div(sizes.max(1).cast(rows.dtype()).alignAt(0, rows.rank()));
    }

    private static Value segmentPool(OpContext op) {
        Value ids = index(op, "segment_ids");
        ids.slice(0, 0, -1).le(ids.slice(0, 1, Long.MAX_VALUE)).require("the segment ids are not sorted");
        Value count = op.builder().vector(-1, ids).at(0, -1).add(1);
        return pool(op.input("x"), ids, count, op.choice("pooltype", "SUM", "MEAN", "MAX", "MIN"));
    }

    private static Value receive(OpContext op, Value messages) {
        Value asked = op.scalar("out_size", DType.INT64, 0);
        Value count = asked.gt(0).select(asked, op.input("x").size(0));
        return pool(messages, index(op, "dst_index"), count, op.choice("reduce_op", "SUM", "MEAN", "MAX", "MIN"));
    }

    /** The first axes are the edges; the others broadcast from the end. */
    private static Value message(OpContext op, Value edges) {
        Value sources = rows(op, "x", "src_index");
        Sizes.requireEqual(sources.size(0), edges.size(0), "the operands differ in their numbers of edges");
        int rank = Math.max(sources.rank(), edges.rank());
        BinaryFn fn = BinaryFn.valueOf(op.choice("message_op", "ADD", "MUL"));
        return sources.padRank(rank)
                .moveAxis(rank - sources.rank(), 0)
                .map(fn, edges.padRank(rank).moveAxis(rank - edges.rank(), 0));
    }

    /** The order that sorts a vector, keeping equal elements as they were. */
    private static Value ascending(Value keys) {
        return keys.apply(new SortOps.TopK(0, false), keys.shape());
    }

    /** For each element of a vector, the sum of those before it. */
    private static Value before(Value counts) {
        return counts.apply(new ReduceOps.Scan(ReduceOps.Running.SUM, 0, true, false));
    }

    /** With several kinds of edge, the counts go through all the nodes once for each kind. */
    private static void reindex(OpContext op) {
        DType dtype = op.input("x").dtype();
        Value centres = op.input("x").count();
        Numbering numbering = Numbering.of(op.builder().vector(op.input("x"), op.input("neighbors")));
        Value targets = index(op, "count").apply(new IndexOps.Runs()).mod(centres);
        Sizes.requireEqual(
                targets.size(0), op.input("neighbors").count(), "the counts do not add up to the number of neighbours");
        op.result(
                "reindex_src",
                numbering.numbers().slice(0, centres, Long.MAX_VALUE).cast(dtype));
        op.result("reindex_dst", numbering.numbers().gather(0, targets).cast(dtype));
        op.result("out_nodes", numbering.nodes().cast(dtype));
    }

    /** At most {@code limit} edges of each node, or all if that is negative. Those that are kept stay in order. */
    private static Edges sample(OpContext op, Value nodes, int limit) {
        Value bounds = index(op, "colptr");
        Value starts = Indices.gather(bounds, 0, nodes);
        Value degrees = Indices.gather(bounds, 0, nodes.add(1)).sub(starts);
        Value owners = degrees.apply(new IndexOps.Runs());
        Value ranks = op.builder().iota(owners.size(0)).sub(before(degrees).gather(0, owners));
        Value places = starts.gather(0, owners).add(ranks);
        if (limit < 0) {
            return new Edges(places, degrees);
        }
        // Each edge arrives after a time that its weight shortens, and the first to arrive are kept.
        Value times = RandomLowerings.waitingTimes(places.shape());
        Value byTime = ascending(
                op.has("edge_weight")
                        ? times.div(op.input("edge_weight")
                                .flatten()
                                .gather(0, places)
                                .cast(DType.FLOAT64))
                        : times);
        Value byOwner = byTime.gather(0, ascending(owners.gather(0, byTime)));
        Value kept = Indices.scatter(ranks, 0, byOwner, ranks, Combine.REPLACE).lt(limit);
        return new Edges(places.gather(0, kept.apply(new IndexOps.NonZero())), degrees.min(limit));
    }

    private static void edgeIds(OpContext op, Value places) {
        op.optionalInput("eids").ifPresent(ids -> op.result("out_eids", Indices.gather(ids.flatten(), 0, places)));
    }

    private static void sampleNeighbours(OpContext op, String nodes) {
        Edges edges = sample(op, index(op, nodes), op.integer("sample_size", -1));
        op.result("out", Indices.gather(op.input("row").flatten(), 0, edges.places()));
        op.result("out_count", edges.counts().cast(DType.INT32));
        edgeIds(op, edges.places());
    }

    /** Each hop starts from the nodes that the last one reached but did not start from, in ascending order. */
    private static void sampleHops(OpContext op) {
        Value given = index(op, "x");
        Value seeds = Numbering.of(given).nodes();
        Value frontier = seeds;
        Value places = op.builder().vector();
        Value targets = places;
        for (int limit : op.ints("sample_sizes")) {
            Edges edges = sample(op, frontier, limit);
            places = op.builder().vector(places, edges.places());
            targets = op.builder()
                    .vector(targets, frontier.gather(0, edges.counts().apply(new IndexOps.Runs())));
            Value neighbours = Indices.gather(index(op, "row"), 0, edges.places());
            Value reached = Numbering.of(op.builder().vector(frontier, neighbours))
                    .nodes()
                    .slice(0, frontier.size(0), Long.MAX_VALUE);
            frontier = reached.gather(0, ascending(reached));
        }
        Numbering numbering =
                Numbering.of(op.builder().vector(given, index(op, "row").gather(0, places), targets));
        DType dtype = op.input("x").dtype();
        Value numbers = numbering.numbers().cast(dtype);
        Value split = given.size(0).add(places.size(0));
        op.result("reindex_x", numbers.slice(0, 0, given.size(0)));
        op.result("out_src", numbers.slice(0, given.size(0), split).unsqueeze(1));
        op.result("out_dst", numbers.slice(0, split, Long.MAX_VALUE).unsqueeze(1));
        op.result("sample_index", numbering.nodes().cast(dtype));
        edgeIds(op, places);
    }
}
