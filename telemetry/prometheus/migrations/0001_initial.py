import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='SyncState',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('until_s', models.BigIntegerField(null=True)),
                ('error', models.TextField(blank=True)),
                ('source', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='sync_state', to='fleet.source')),
            ],
        ),
    ]
