title: "spacy-distsem"
description: >
  Vectors for technical terms (Meyer et al.) and semantic classes for a dataset (Desagulier).
  `all` runs offline on a sample. To bring your own files, change the variables below, or give
  them after the folder: `spacy project run all . --vars.corpus "My Documents/texts"`.
  spaCy cannot read a backslash in a variable. Write forward slashes, or start with
  `distsem project run all` in place of `spacy project run all`.

vars:
  # The texts under study, and their terms as a list or as a network that groups them.
  corpus: "assets/sample/corpus"
  terms: "corpus/network.csv"
  # The network to score on, if it is in another file.
  network: "${vars.terms}"
  # General vectors: `en`, or a folder that the `train` step made.
  background: "en"
  lang: "en"
  # Of your own files, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.
  encoding: ""
  # A folder with a candidate corpus in each entry, and the terms to tune on there.
  candidates: "assets/sample/candidates"
  tuning_terms: "corpus/tuning_terms.txt"
  nonce2vec_trials: 40
  word2vec_trials: 6
  # The constructions to extract, and how many classes to sort their words into.
  queries: "corpus/queries.txt"
  k: 10
  seed: 0
  work: "results/all"
  # Only for `train`.
  train_corpus: "assets/sample/corpus"
  train_method: "glove"
  # Only for `study`, in place of the above.
  study_corpus: "assets/philosophy"
  study_metadata: "corpus/philosophy.csv"
  study_network: "assets/quine/network.csv"
  study_tuning_terms: "corpus/legal_terms.txt"

workflows:
  all: [prepare, settings, characterize, tune, learn, evaluate, extract, cluster-hits, annotate-hits, analyze, cluster, annotate, package, report-all]
  terms: [prepare, settings, characterize, tune, learn, evaluate, report-terms]
  terms-without-network: [prepare, settings, characterize, tune, learn, report-learned]
  datasets: [prepare, settings, extract, cluster-hits, annotate-hits, analyze, report-datasets]
  study: [prepare, study-compare, study-all]

# `step` runs a command of `distsem`. Keep the quotation marks round the command's name and each
# variable, which make a line work on Windows too. An option whose variable is empty is left out.
# In `deps`, a fixed path follows each bare variable: spaCy would join it to the next one.
commands:
  - name: prepare
    help: "Write the sample: Wikipedia articles and news stories that gensim installs"
    script:
      - python -m spacy_distsem.cli.step "project" sample assets/sample
    outputs: ["assets/sample"]

  - name: settings
    help: "Print the settings in effect, and note whether the background or a file's name has changed"
    script:
      - >-
        python -m spacy_distsem.cli.step "project" settings "corpus=${vars.corpus}" "terms=${vars.terms}"
        "network=${vars.network}" "background=${vars.background}" "lang=${vars.lang}"
        "encoding=${vars.encoding}" "candidates=${vars.candidates}" "tuning_terms=${vars.tuning_terms}"
        "nonce2vec_trials=${vars.nonce2vec_trials}" "word2vec_trials=${vars.word2vec_trials}"
        "queries=${vars.queries}" "k=${vars.k}" "seed=${vars.seed}" "work=${vars.work}"
        --watch background --watch corpus --watch candidates -o results

  - name: characterize
    help: "Find the candidate corpus whose contexts are most like those of the terms"
    script:
      - >-
        python -m spacy_distsem.cli.step "characterize" "${vars.corpus}" --terms "${vars.terms}"
        --candidates "${vars.candidates}" --tuning-terms "${vars.tuning_terms}" --encoding "${vars.encoding}"
        --space "${vars.background}" --lang "${vars.lang}" -o "${vars.work}/characterization.json"
    deps: ["${vars.corpus}", "results/.watch-corpus", "${vars.candidates}", "results/.watch-candidates", "${vars.terms}", "results/.watch-background", "${vars.tuning_terms}"]
    outputs: ["${vars.work}/characterization.json"]

  - name: tune
    help: "Tune Nonce2Vec and Word2Vec on pseudo-terms from the chosen corpus"
    script:
      - >-
        python -m spacy_distsem.cli.step "tune" "${vars.work}/characterization.json" --method nonce2vec
        --terms "${vars.tuning_terms}" --trials "${vars.nonce2vec_trials}" --space "${vars.background}"
        --encoding "${vars.encoding}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/nonce2vec.json"
      - >-
        python -m spacy_distsem.cli.step "tune" "${vars.work}/characterization.json" --method word2vec
        --terms "${vars.tuning_terms}" --trials "${vars.word2vec_trials}" --space "${vars.background}"
        --encoding "${vars.encoding}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/word2vec.json"
    deps: ["${vars.work}/characterization.json", "${vars.candidates}", "results/.watch-candidates", "${vars.tuning_terms}", "results/.watch-background"]
    outputs: ["${vars.work}/nonce2vec.json", "${vars.work}/word2vec.json"]

  - name: learn
    help: "Learn the terms' vectors with blend, Nonce2Vec and Word2Vec"
    script:
      - >-
        python -m spacy_distsem.cli.step "learn" "${vars.corpus}" --terms "${vars.terms}" --encoding "${vars.encoding}"
        --space "${vars.background}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/blend"
      - >-
        python -m spacy_distsem.cli.step "learn" "${vars.corpus}" --terms "${vars.terms}" --encoding "${vars.encoding}"
        --method nonce2vec --params "${vars.work}/nonce2vec.json"
        --space "${vars.background}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/nonce2vec"
      - >-
        python -m spacy_distsem.cli.step "learn" "${vars.corpus}" --terms "${vars.terms}" --encoding "${vars.encoding}"
        --method word2vec --params "${vars.work}/word2vec.json"
        --space "${vars.background}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/word2vec"
    deps: ["${vars.corpus}", "results/.watch-corpus", "${vars.terms}", "results/.watch-background", "${vars.work}/nonce2vec.json", "${vars.work}/word2vec.json"]
    outputs: ["${vars.work}/blend", "${vars.work}/nonce2vec", "${vars.work}/word2vec"]

  - name: evaluate
    help: "Score the three on the network, beside the baselines"
    script:
      - >-
        python -m spacy_distsem.cli.step "evaluate" network "${vars.work}/blend" "${vars.work}/nonce2vec"
        "${vars.work}/word2vec" --network "${vars.network}" --seed "${vars.seed}"
        --encoding "${vars.encoding}" -o "${vars.work}/evaluation.json"
    deps: ["${vars.work}/blend", "${vars.work}/nonce2vec", "${vars.work}/word2vec", "${vars.network}"]
    outputs: ["${vars.work}/evaluation.json"]

  - name: extract
    help: "Make a concordance of the constructions"
    script:
      - >-
        python -m spacy_distsem.cli.step "extract" "${vars.corpus}" --queries "${vars.queries}"
        --encoding "${vars.encoding}" --lang "${vars.lang}" -o "${vars.work}/hits.csv"
    deps: ["${vars.corpus}", "results/.watch-corpus", "${vars.queries}"]
    outputs: ["${vars.work}/hits.csv"]

  - name: cluster-hits
    help: "Sort the concordance's words into classes"
    script:
      - >-
        python -m spacy_distsem.cli.step "cluster" "${vars.work}/hits.csv" --k "${vars.k}"
        --space "${vars.background}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/hit_classes"
    deps: ["${vars.work}/hits.csv", "results/.watch-background"]
    # Not the whole folder, so that editing its classes.csv retags but does not refit.
    outputs: ["${vars.work}/hit_classes/distsem.json"]

  - name: annotate-hits
    help: "Add the classes to the concordance"
    script:
      - >-
        python -m spacy_distsem.cli.step "annotate" "${vars.work}/hits.csv" --classes "${vars.work}/hit_classes"
        -o "${vars.work}/tagged.csv"
    deps: ["${vars.work}/hits.csv", "${vars.work}/hit_classes"]
    outputs: ["${vars.work}/tagged.csv"]

  - name: analyze
    help: "Map the classes, and test them against the constructions"
    script:
      - >-
        python -m spacy_distsem.cli.step "analyze" "${vars.work}/tagged.csv"
        --space "${vars.background}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/analysis"
    deps: ["${vars.work}/tagged.csv", "results/.watch-background"]
    outputs: ["${vars.work}/analysis"]

  - name: cluster
    help: "Sort the corpus's whole vocabulary into classes"
    script:
      - >-
        python -m spacy_distsem.cli.step "cluster" "${vars.corpus}" --encoding "${vars.encoding}"
        --space "${vars.background}" --lang "${vars.lang}" --seed "${vars.seed}" -o "${vars.work}/classes"
    deps: ["${vars.corpus}", "results/.watch-corpus", "results/.watch-background"]
    outputs: ["${vars.work}/classes/distsem.json"]

  - name: annotate
    help: "Tag the corpus, as a DocBin and as JSONL"
    script:
      - >-
        python -m spacy_distsem.cli.step "annotate" "${vars.corpus}" --encoding "${vars.encoding}"
        --classes "${vars.work}/classes" -o "${vars.work}/corpus.spacy"
      - >-
        python -m spacy_distsem.cli.step "annotate" "${vars.corpus}" --encoding "${vars.encoding}"
        --classes "${vars.work}/classes" -o "${vars.work}/corpus.jsonl"
    deps: ["${vars.corpus}", "results/.watch-corpus", "${vars.work}/classes"]
    outputs: ["${vars.work}/corpus.spacy", "${vars.work}/corpus.jsonl"]

  - name: package
    help: "Save a pipeline for `spacy.load`, and a package of it for pip"
    script:
      - >-
        python -m spacy_distsem.cli.step "spacy" assemble configs/pipeline.cfg "${vars.work}/pipeline" --nlp.lang "${vars.lang}"
        --paths.terms "${vars.terms}" --paths.classes "${vars.work}/classes"
        --paths.background "${vars.background}"
        --initialize.components.distsem_terms.encoding "${vars.encoding}"
      - python -m spacy_distsem.cli.step "spacy" package "${vars.work}/pipeline" "${vars.work}" --name distsem --build none --force
    deps: ["${vars.terms}", "configs/pipeline.cfg", "${vars.work}/classes", "results/.watch-background"]
    outputs: ["${vars.work}/pipeline", "${vars.work}/${vars.lang}_distsem-0.0.0"]

  # Each report names its own steps' outputs: the rest of the folder may be from another corpus.
  - name: report-all
    help: "Print the results of `all`, and write them as one web page"
    script:
      - >-
        python -m spacy_distsem.cli.step "report" "${vars.work}"
        characterization.json nonce2vec.json word2vec.json blend nonce2vec word2vec evaluation.json
        hits.csv hit_classes tagged.csv analysis classes corpus.spacy corpus.jsonl
        --space "${vars.background}" -o results/report.html

  - name: report-terms
    help: "Report on the steps of `terms` alone"
    script:
      - >-
        python -m spacy_distsem.cli.step "report" "${vars.work}"
        characterization.json nonce2vec.json word2vec.json blend nonce2vec word2vec evaluation.json
        --space "${vars.background}" -o results/report.html

  - name: report-learned
    help: "Report on the steps of `terms-without-network` alone"
    script:
      - >-
        python -m spacy_distsem.cli.step "report" "${vars.work}"
        characterization.json nonce2vec.json word2vec.json blend nonce2vec word2vec
        --space "${vars.background}" -o results/report.html

  - name: report-datasets
    help: "Report on the steps of `datasets` alone"
    script:
      - >-
        python -m spacy_distsem.cli.step "report" "${vars.work}"
        hits.csv hit_classes tagged.csv analysis
        --space "${vars.background}" -o results/report.html

  - name: report
    help: "Report again on the steps of the last workflow"
    script:
      - >-
        python -m spacy_distsem.cli.step "report" "${vars.work}"
        --space "${vars.background}" -o results/report.html

  - name: train
    help: "Train a background of your own; then run with --vars.background results/background"
    script:
      - >-
        python -m spacy_distsem.cli.step "train" "${vars.train_corpus}" --method "${vars.train_method}"
        --encoding "${vars.encoding}" --lang "${vars.lang}" --seed "${vars.seed}" -o results/background
    deps: ["${vars.train_corpus}"]
    outputs: ["results/background"]

  - name: study-compare
    help: "Measure how the terms' meanings differ between the philosophers"
    script:
      - >-
        python -m spacy_distsem.cli.step "compare" "${vars.study_corpus}" --metadata "${vars.study_metadata}"
        --by author --terms "${vars.study_network}" --encoding "${vars.encoding}"
        --space "${vars.background}" --seed "${vars.seed}" -o results/study/authors.csv
    deps: ["${vars.study_corpus}", "assets/sample", "${vars.study_network}"]

  - name: study-all
    help: "Run `all` on the philosophers, with the experts' Quine network and legal tuning terms"
    script:
      - >-
        python -m spacy_distsem.cli.step "workflow" all work=results/study
        "corpus=${vars.study_corpus}" "terms=${vars.study_network}" "network=${vars.study_network}"
        "tuning_terms=${vars.study_tuning_terms}" "candidates=${vars.candidates}"
        "background=${vars.background}" "encoding=${vars.encoding}" "queries=${vars.queries}"
        "nonce2vec_trials=${vars.nonce2vec_trials}" "word2vec_trials=${vars.word2vec_trials}"
        "k=${vars.k}" "seed=${vars.seed}"
    deps: ["${vars.study_corpus}", "assets/sample", "${vars.study_network}"]

# For `study`: the network of Oortwijn et al. (2021), and public-domain books from Project Gutenberg.
assets:
  - dest: "assets/quine/network.csv"
    url: "https://raw.githubusercontent.com/YOortwijn/Challenging_DMs/94df7b1a3e3016e1845be240907c89d188a1cc6a/ground%20truth/terms_clustered_relational.csv"
    checksum: "08fb77131359e966d04ec36d2e0d2794"
  - dest: "assets/philosophy/berkeley_principles.txt"
    url: "https://raw.githubusercontent.com/GITenberg/A-Treatise-Concerning-the-Principles-of-Human-Knowledge_4723/71cfc643cd960c4cc942798800f26bada668cc16/4723.txt"
    checksum: "98d003ed2f0be09eabcc1b573a271729"
  - dest: "assets/philosophy/dewey_experimental_logic.txt"
    url: "https://raw.githubusercontent.com/GITenberg/Essays-in-Experimental-Logic_40794/d25b48d29b4e0cc851cc2b0c52f61a35a33f34d3/40794.txt"
    checksum: "fcc2de7e2e84959d9a1d652d5838ee1c"
  - dest: "assets/philosophy/hume_enquiry.txt"
    url: "https://raw.githubusercontent.com/GITenberg/An-Enquiry-Concerning-Human-Understanding_9662/7531c47bac0f4a6ad8f3f6cc7316a7481a7b2fbc/9662.txt"
    checksum: "fe938dc3b708ab6ae534be117a52c85e"
  - dest: "assets/philosophy/hume_treatise.txt"
    url: "https://raw.githubusercontent.com/GITenberg/A-Treatise-of-Human-Nature_4705/a5da8bb04a084fba8da2faf0b0c1a9190011e80b/4705.txt"
    checksum: "49ec76690f47ce9981d19017d21bd931"
  - dest: "assets/philosophy/james_meaning_of_truth.txt"
    url: "https://raw.githubusercontent.com/GITenberg/The-Meaning-of-Truth_5117/772a7033e36092bb3beb6d1466d72bc51caa2955/5117.txt"
    checksum: "092ba30a0ce0b67e79ee886e0559cf7d"
  - dest: "assets/philosophy/james_psychology_1.txt"
    url: "https://raw.githubusercontent.com/gutenbergbooks/57628/40fc021976e292f734fcfeb2d68e0239e04d7a91/57628-0.txt"
    checksum: "20f31158188d5888ac15f5e918023338"
  - dest: "assets/philosophy/jespersen_language.txt"
    url: "https://raw.githubusercontent.com/gutenbergbooks/53038/1e28fc32c4a036d647c417d3d686451453c831d7/53038-0.txt"
    checksum: "0f5fce58ab6bcdb442f2ae7bb02fe314"
  - dest: "assets/philosophy/locke_essay_1.txt"
    url: "https://raw.githubusercontent.com/GITenberg/An-Essay-Concerning-Humane-Understanding-Volume-1--13-MDCXC-Based-on-the-2nd-Edition-Books-1-__10615/aa98c0a5ac8a4f9ee35d16f1b398712f85cbcf00/10615-0.txt"
    checksum: "04a6f507c70e3e3cada183913ddc76a1"
  - dest: "assets/philosophy/locke_essay_2.txt"
    url: "https://raw.githubusercontent.com/GITenberg/An-Essay-Concerning-Human-Understanding-Volume-2--13-MDCXC-Based-on-the-2nd-Edition-Books-3-a__10616/da78b9d9200547a16b50bb78341ae12d6a11c172/10616.txt"
    checksum: "88dc5bd29df0ef84ac2c2b6afaec4fe5"
  - dest: "assets/philosophy/mill_system_of_logic.txt"
    url: "https://raw.githubusercontent.com/GITenberg/A-System-Of-Logic-Ratiocinative-And-Inductive_27942/675e5e69db30d064637fb51de5c3e4b4b71826df/27942-0.txt"
    checksum: "5f3aad94711b94c868f43260d9f47e3a"
  - dest: "assets/philosophy/minto_logic.txt"
    url: "https://raw.githubusercontent.com/GITenberg/Logic-Inductive-and-Deductive_31796/cc4759869c8c28acde0be9f37b64c6076dcf0cb4/31796.txt"
    checksum: "01f6ab2372289b618238ad093e808544"
  - dest: "assets/philosophy/read_logic.txt"
    url: "https://raw.githubusercontent.com/GITenberg/LogicDeductive-and-Inductive_18440/cdd358ace63d834f6c4a5f04e10762db4c0f5718/18440-0.txt"
    checksum: "a35a901dd90515db2067257b48975fdb"
  - dest: "assets/philosophy/sapir_language.txt"
    url: "https://raw.githubusercontent.com/GITenberg/LanguageAn-Introduction-to-the-Study-of-Speech_12629/9058d809ad008d9fa7810ec2bf801e3a644667fe/12629.txt"
    checksum: "5e6cb3b0f2c8c443d024e0fe2d4ce8e2"
  - dest: "assets/philosophy/stock_deductive_logic.txt"
    url: "https://raw.githubusercontent.com/GITenberg/Deductive-Logic_6560/c0c2bc630f750787391164ca4c59e86fab482786/6560-8.txt"
    checksum: "6c25cff91420d1711a41092922d4a850"
