"""Three paragraphs of prose in each language, for tests of layout."""

PARAGRAPHS = {
    "zh": [
        "天还没有亮，运送材料的卡车就停在了工地门口，司机跳下车来，一边搓着手一边喊人卸货。看门的老王披上大衣，"
        "拿着手电筒出来，把车上的水泥和钢筋数了两遍，才在单子上签了字。",
        "上午开会的时候，经理把整理好的材料发给大家，要求每个部门在月底以前提出意见。有人觉得时间太紧，"
        "有人担心经费不够，会议一直开到中午也没有结果。",
        "到了傍晚，雨终于停了，工人们重新搭起架子，把淋湿的木板搬到空地上晾着。远处的山渐渐看不清了，"
        "食堂里飘出饭菜的香味，大家这才放下工具，说说笑笑地往回走去。",
    ],
    "ja": [
        "朝早く宿を出た旅人は、重い荷物を持って、まだ霧の残る坂道をゆっくりと登っていった。途中の茶屋で少し休み、"
        "熱いお茶を飲んでから、また歩きはじめることにした。",
        "峠に着いたころには、日はもう高く、谷の向こうの村がはっきりと見えた。旅人は石に腰を下ろし、"
        "懐から手紙を取り出して、何度も読み返していたのだった。",
        "夕方になると、風が急に冷たくなり、遠くの寺から鐘の音が聞こえてきた。彼は荷物を背負いなおし、"
        "明かりのともりはじめた村へ向かって、足早に下りていった。",
    ],
    "en": [
        "The ferry left before dawn, and by the time the sun rose we could see the far bank of the "
        "river quite clearly. Nobody on board spoke much, because the wind was cold and the engine "
        "was very loud indeed.",
        "In the town we looked for a bank that would change our money, but every door was shut for "
        "the holiday. A baker took pity on us and accepted a foreign coin for two loaves of bread.",
        "That evening we walked back along the field behind the church, where the interest of the "
        "whole village was fixed on a game of football. We stayed until it was too dark to see the "
        "ball at all.",
    ],
}
