<Sequence><Sleep msc="1"/></Sequence>
