"""A minimal wordnet in WN-LMF format."""

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="t" label="Tiny" language="en" email="" license="" version="1">
<LexicalEntry id="w1"><Lemma writtenForm="bank" partOfSpeech="n"/>
  <Sense id="s1" synset="t-1-n"/><Sense id="s2" synset="t-2-n" dc:identifier="bank%1:17:01::"/>
</LexicalEntry>
<LexicalEntry id="w2"><Lemma writtenForm="lender" partOfSpeech="n"/>
  <Sense id="s3" synset="t-1-n"/>
</LexicalEntry>
<Synset id="t-1-n" ili=""><Definition>a firm</Definition><Example>a bank loan</Example></Synset>
<Synset id="t-2-n" ili=""><Definition>a slope</Definition>
  <SynsetRelation relType="also" target="t-1-n"/>
</Synset>
</Lexicon>
</LexicalResource>
"""
