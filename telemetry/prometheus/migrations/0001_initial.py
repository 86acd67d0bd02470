import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Fact',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=16)),
                ('text', models.TextField()),
                ('start_s', models.BigIntegerField()),
                ('end_s', models.BigIntegerField(db_index=True)),
                ('pool', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='fleet.pool')),
                ('workload', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='fleet.workload')),
            ],
        ),
        migrations.CreateModel(
            name='Gap',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('runtime', models.CharField(max_length=16)),
                ('labels', models.JSONField()),
                ('last_s', models.FloatField()),
                ('next_s', models.FloatField(db_index=True)),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='fleet.source')),
            ],
        ),
        migrations.CreateModel(
            name='Survey',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('discovery', models.JSONField()),
                ('source', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='fleet.source')),
            ],
        ),
        migrations.CreateModel(
            name='SyncState',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('since_s', models.BigIntegerField(null=True)),
                ('pulled', models.JSONField(default=list)),
                ('outdated', models.JSONField(default=list)),
                ('unfinished_s', models.BigIntegerField(null=True)),
                ('setup', models.CharField(blank=True, max_length=64)),
                ('newest_s', models.BigIntegerField(null=True)),
                ('error', models.TextField(blank=True)),
                ('source', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='sync_state', to='fleet.source')),
            ],
        ),
        migrations.CreateModel(
            name='Served',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start_s', models.BigIntegerField()),
                ('requests', models.FloatField()),
                ('repeated', models.FloatField()),
                ('pool', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='fleet.pool')),
                ('workload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='fleet.workload')),
            ],
            options={
                'indexes': [models.Index(fields=['start_s', 'pool'], name='prometheus__start_s_22303b_idx')],
            },
        ),
    ]
