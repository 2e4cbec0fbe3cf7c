module example.light {
    requires dev.fanfleet.json;

    exports example.light;
}
