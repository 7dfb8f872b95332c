"""One engine for one recording or many: query, candidates, reranking, edges, score."""
